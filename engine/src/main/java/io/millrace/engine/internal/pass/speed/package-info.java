/**
 * Passes that make a graph faster on a CPU and keep its results, up to rounding. They run at load, so their results are
 * never in an engine file.
 */
@NullMarked
package io.millrace.engine.internal.pass.speed;

import org.jspecify.annotations.NullMarked;
