/**
 * The {@code millrace} command, with a package for each job. Results go to standard output, and progress and
 * logs to standard error. The commands and flags are promised to users; these classes are not.
 */
@NullMarked
package io.millrace.cli;

import org.jspecify.annotations.NullMarked;
