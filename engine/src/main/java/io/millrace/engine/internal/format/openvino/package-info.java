/**
 * Reads OpenVINO IR, versions 10 and 11: an XML file of layers beside a file of weights. Each layer type has one rule,
 * which writes ONNX operators. Real numbers are computed as {@code float32} and wide integers as {@code int64}.
 */
@NullMarked
package io.millrace.engine.internal.format.openvino;

import org.jspecify.annotations.NullMarked;
