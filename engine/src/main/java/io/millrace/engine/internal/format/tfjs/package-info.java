/**
 * Imports TensorFlow.js graph models. They declare no shapes, so the runtime infers each node's shape as the node is
 * added, and constants are folded at once. Transposes are lazy: a value carries a pending permutation until an operator
 * needs it applied, so NHWC networks run as NCHW with one transpose at each end.
 */
@NullMarked
package io.millrace.engine.internal.format.tfjs;

import org.jspecify.annotations.NullMarked;
