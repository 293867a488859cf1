/**
 * The commands that work on a model: {@code inspect}, {@code infer}, {@code compile} and {@code bench}. None of them
 * starts Kafka or Flink.
 */
@NullMarked
package io.millrace.cli.model;

import org.jspecify.annotations.NullMarked;
