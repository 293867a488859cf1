/**
 * The main class of the jars for {@code flink run}, and {@link io.millrace.jobs.KafkaJob}, which gives a job of your own
 * the same source and sink. The classes below this package are not for users.
 */
@NullMarked
package io.millrace.jobs;

import org.jspecify.annotations.NullMarked;
