/**
 * Classification: from a picture to its most likely classes. Each family says how its makers prepare a picture, and
 * the graph says whether its output is logits or probabilities.
 */
@NullMarked
package io.millrace.engine.task.classify;

import org.jspecify.annotations.NullMarked;
