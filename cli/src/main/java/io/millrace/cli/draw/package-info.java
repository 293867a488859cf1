/** Writes pictures and videos with their results drawn on them, for {@code predict}, {@code demo} and {@code tail}. */
@NullMarked
package io.millrace.cli.draw;

import org.jspecify.annotations.NullMarked;
