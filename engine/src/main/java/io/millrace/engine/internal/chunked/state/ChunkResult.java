package io.millrace.engine.internal.chunked.state;

import io.millrace.engine.tensor.Tensor;
import java.util.Map;

/**
 * What a {@link ChunkInput} led to.
 *
 * @param outputs the frames that it finished, in the model's layout and order; empty if the model was not run
 */
public record ChunkResult(ChunkState memory, Map<String, Tensor> outputs) {}
