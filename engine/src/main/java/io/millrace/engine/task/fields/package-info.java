/**
 * Runs any model on the fields of ordinary records. JSON, Avro, SQL and Java's maps all fill tensors through the same
 * checks here.
 */
@NullMarked
package io.millrace.engine.task.fields;

import org.jspecify.annotations.NullMarked;
