/**
 * Tracking as jobs and commands see it: its keys, and ids and events in JSON. The tracker is given the boxes of the
 * written result, so a job, {@code predict} and {@code track} agree, whatever the task.
 */
@NullMarked
package io.millrace.tasks.internal.track;

import org.jspecify.annotations.NullMarked;
