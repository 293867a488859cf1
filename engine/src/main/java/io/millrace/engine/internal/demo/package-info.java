/**
 * A first try with no files at hand: drawn scenes of coloured shapes, and a small detector that was
 * trained on such scenes by {@code tools/train_demo_model.py}.
 */
@NullMarked
package io.millrace.engine.internal.demo;

import org.jspecify.annotations.NullMarked;
