/**
 * What a job asks of the broker through Kafka's own clients: topics' rules, its lease on its name, and its open
 * transactions. It knows nothing of Flink.
 */
@NullMarked
package io.millrace.jobs.internal.broker;

import org.jspecify.annotations.NullMarked;
