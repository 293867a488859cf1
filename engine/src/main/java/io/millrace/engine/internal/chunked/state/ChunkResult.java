package io.millrace.engine.internal.chunked.state;

import io.millrace.engine.tensor.Tensor;
import java.util.Map;

/**
 * The result of a {@link ChunkInput}: the stream's next state, and its new output.
 *
 * @param outputs the frames that became final, in the model's layout and order; empty if the model was not run
 */
public record ChunkResult(ChunkState state, Map<String, Tensor> outputs) {}
