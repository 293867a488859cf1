/**
 * What a model costs: its FLOPs and memory, estimated from shapes, and its time for each layer, measured by the
 * runtime's profiler.
 */
@NullMarked
package io.millrace.engine.internal.analysis;

import org.jspecify.annotations.NullMarked;
