/**
 * Reads TensorFlow.js graph models. Their graphs carry no shapes, so each node is put to the runtime as it is written,
 * and what is constant is folded. A transposition is only noted until an operator needs it, which keeps pictures
 * channels-first from one layer to the next.
 */
@NullMarked
package io.millrace.engine.internal.format.tfjs;

import org.jspecify.annotations.NullMarked;
