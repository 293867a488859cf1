/** Reads ONNX files. The graph already has ONNX's operator semantics, so this format needs no conversion rules. */
@NullMarked
package io.millrace.engine.internal.format.onnx;

import org.jspecify.annotations.NullMarked;
