package io.millrace.engine.internal.chunked.state;

import io.millrace.engine.tensor.Tensor;

/**
 * One stream's next chunk, with its state.
 *
 * @param chunk in the model's layout; it may have no time steps
 * @param ends whether this is the utterance's last chunk
 */
public record ChunkInput(ChunkState state, Tensor chunk, boolean ends) {}
