/**
 * The {@code feed} command. It sends files and video to a job's input topic, in the format that the job reads.
 */
@NullMarked
package io.millrace.cli.feed;

import org.jspecify.annotations.NullMarked;
