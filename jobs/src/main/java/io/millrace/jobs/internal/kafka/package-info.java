/**
 * The Kafka side of a job: client properties, the checks before submission, and the records that go in and out. It
 * knows nothing of models.
 */
@NullMarked
package io.millrace.jobs.internal.kafka;

import org.jspecify.annotations.NullMarked;
