/**
 * The operators between the Kafka source and the sink, for each kind of input. Their uids are in savepoints, and never
 * change.
 */
@NullMarked
package io.millrace.jobs.internal.pipeline;

import org.jspecify.annotations.NullMarked;
