/**
 * The only package that touches ONNX Runtime: sessions, their threads and buffers, and stopping a run. It also asks the
 * runtime for shapes and constants, so that no other package needs kernels or shape inference.
 */
@NullMarked
package io.millrace.engine.internal.runtime;

import org.jspecify.annotations.NullMarked;
