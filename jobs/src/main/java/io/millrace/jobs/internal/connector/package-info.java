/**
 * The job's Kafka source and sink. Flink's own pass over deleted input and aborted transactions, so these are built from
 * the connector's parts, and read its state. All of this module that reaches into Flink's or the connector's internals
 * is here, and is what an upgrade of either may break.
 */
@NullMarked
package io.millrace.jobs.internal.connector;

import org.jspecify.annotations.NullMarked;
