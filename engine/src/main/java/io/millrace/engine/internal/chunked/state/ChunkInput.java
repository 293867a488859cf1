package io.millrace.engine.internal.chunked.state;

import io.millrace.engine.tensor.Tensor;

/**
 * One stream's next time steps.
 *
 * @param chunk in the model's layout; it may have no steps
 * @param ends whether the utterance ends with them
 */
public record ChunkInput(ChunkState memory, Tensor chunk, boolean ends) {}
