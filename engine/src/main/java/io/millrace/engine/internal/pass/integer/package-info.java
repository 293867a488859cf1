/**
 * Runs a model that was quantised by its makers on the runtime's integer kernels. A value is rounded to bytes only where
 * the model itself rounds it, so the answers are those of a float evaluation, but for sums that fall on a boundary.
 */
@NullMarked
package io.millrace.engine.internal.pass.integer;

import org.jspecify.annotations.NullMarked;
