/**
 * The commands that keep running on one machine: {@code run} and {@code kafka}. A job runs on a MiniCluster, and
 * resumes from its state folder.
 */
@NullMarked
package io.millrace.cli.run;

import org.jspecify.annotations.NullMarked;
