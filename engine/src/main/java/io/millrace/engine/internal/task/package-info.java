/**
 * What all tasks share: leases on engines, recognising a model's family, and telling a broken model from bad records.
 */
@NullMarked
package io.millrace.engine.internal.task;

import org.jspecify.annotations.NullMarked;
