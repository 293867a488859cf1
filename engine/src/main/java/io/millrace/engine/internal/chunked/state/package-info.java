/**
 * The values that every chunking strategy takes and returns: a chunk with its stream's state, and the outputs with the
 * next state. Flink checkpoints that state, so its buffers must keep their order and meaning.
 */
@NullMarked
package io.millrace.engine.internal.chunked.state;

import org.jspecify.annotations.NullMarked;
