/**
 * Decodes Avro records into JSON, which is how the rest of a job sees a record's fields. The writer's schema comes from
 * a file or from a Schema Registry.
 */
@NullMarked
package io.millrace.jobs.internal.avro;

import org.jspecify.annotations.NullMarked;
