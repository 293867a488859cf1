/**
 * Derives a step graph from a graph for whole utterances: it takes new frames and cached state, and returns finished
 * frames and the next state. In a step graph every tensor is a matrix with one row for each frame, so several streams
 * are batched by stacking their rows. Only a {@code StatefulOp} reads across rows, at indices that are computed for
 * each run.
 */
@NullMarked
package io.millrace.engine.internal.chunked.derive;

import org.jspecify.annotations.NullMarked;
