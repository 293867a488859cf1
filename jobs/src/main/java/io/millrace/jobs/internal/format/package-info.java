/**
 * How a Kafka record holds a task's input, and how an answer is written. Each value of {@code kafka.format} is one
 * class and a line in {@link io.millrace.jobs.internal.format.RecordFormats}.
 */
@NullMarked
package io.millrace.jobs.internal.format;

import org.jspecify.annotations.NullMarked;
