/**
 * Passes that bring a graph into a canonical form, so that later passes and the runtime find one spelling of each
 * pattern: constant folding, and fusing padding, bias and batch normalisation into convolutions.
 */
@NullMarked
package io.millrace.engine.internal.pass.normalize;

import org.jspecify.annotations.NullMarked;
