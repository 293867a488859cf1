/**
 * The {@code predict} command. It runs a picture task on files, without Kafka or Flink, and can draw the results.
 */
@NullMarked
package io.millrace.cli.predict;

import org.jspecify.annotations.NullMarked;
