/**
 * The graph's own serialization, which is ONNX's protobuf encoding. It serves ONNX files, the engine file, and loading
 * a graph into the runtime.
 */
@NullMarked
package io.millrace.engine.internal.onnx;

import org.jspecify.annotations.NullMarked;
