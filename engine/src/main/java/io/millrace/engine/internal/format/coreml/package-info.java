/**
 * Reads Core ML's ML programs, from a package's protobuf or a compiled model's text. Both become one {@code Block} of
 * operations, which a table of rules turns into the graph.
 */
@NullMarked
package io.millrace.engine.internal.format.coreml;

import org.jspecify.annotations.NullMarked;
