package io.millrace.engine.internal.chunked.state;

import io.millrace.engine.tensor.Tensor;
import java.util.List;

/**
 * What one stream remembers of its utterance.
 *
 * @param steps how many input steps it has had
 * @param buffers none before the first
 */
public record ChunkState(long steps, List<Tensor> buffers) {
    public static final ChunkState EMPTY = new ChunkState(0, List.of());

    public ChunkState {
        buffers = List.copyOf(buffers);
    }
}
