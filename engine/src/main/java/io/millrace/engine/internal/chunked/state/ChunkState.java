package io.millrace.engine.internal.chunked.state;

import io.millrace.engine.tensor.Tensor;
import java.util.List;

/**
 * The state of one stream between the chunks of an utterance.
 *
 * @param steps the number of input time steps so far
 * @param buffers tensors whose meaning depends on the strategy; empty before the first chunk
 */
public record ChunkState(long steps, List<Tensor> buffers) {
    public static final ChunkState EMPTY = new ChunkState(0, List.of());

    public ChunkState {
        buffers = List.copyOf(buffers);
    }
}
