/**
 * What every command needs of its process: output, progress bars, error messages and Ctrl-C. Results go to standard
 * output, and all else to standard error.
 */
@NullMarked
package io.millrace.cli.console;

import org.jspecify.annotations.NullMarked;
