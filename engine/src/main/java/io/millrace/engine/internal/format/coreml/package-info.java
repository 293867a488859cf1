/**
 * Imports Core ML's ML programs, which are written in Apple's Model Intermediate Language (MIL). A package's protobuf
 * and a compiled model's text are both parsed into a {@code Block} of operations, and a rule for each operator converts
 * that into the graph.
 */
@NullMarked
package io.millrace.engine.internal.format.coreml;

import org.jspecify.annotations.NullMarked;
