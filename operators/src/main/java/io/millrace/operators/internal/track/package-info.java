/**
 * Keeps each camera's tracks in keyed state. The tracker itself is plain Java in the engine; this package adds the
 * state, the shuffle and the end of a camera that has gone silent.
 */
@NullMarked
package io.millrace.operators.internal.track;

import org.jspecify.annotations.NullMarked;
