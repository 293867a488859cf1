/**
 * Runs a model on an utterance that arrives in chunks, so that the joined output equals the output for the whole
 * utterance. {@link io.millrace.engine.internal.chunked.ChunkPlanner} picks the cheapest of four strategies that is
 * exact for the graph.
 */
@NullMarked
package io.millrace.engine.internal.chunked;

import org.jspecify.annotations.NullMarked;
