/**
 * Runs a model on an utterance that arrives in chunks, so that the joined output equals that of the whole. A {@link
 * io.millrace.engine.internal.stream.Planner} picks the cheapest of four ways that is exact for the graph.
 */
@NullMarked
package io.millrace.engine.internal.stream;

import org.jspecify.annotations.NullMarked;
