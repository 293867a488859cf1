/** Tracking without a job: the {@code track} command, and what it shares with {@code predict}. */
@NullMarked
package io.millrace.cli.track;

import org.jspecify.annotations.NullMarked;
