/**
 * What passes match patterns with: an index of a graph's producers, consumers and shapes, and typed views of
 * convolutions.
 */
@NullMarked
package io.millrace.engine.internal.pass.match;

import org.jspecify.annotations.NullMarked;
