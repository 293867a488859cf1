/**
 * The {@code tail} command. It reads a job's committed output, and prints each record as a line of JSON.
 */
@NullMarked
package io.millrace.cli.tail;

import org.jspecify.annotations.NullMarked;
