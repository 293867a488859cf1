/**
 * The {@code watch} command and its page's server. It reads a job's topics while a page is open, and sends the page each
 * camera's frames with their results. The page itself is in this package's resources.
 */
@NullMarked
package io.millrace.cli.watch;

import org.jspecify.annotations.NullMarked;
