package io.millrace.jobs.internal.avro;

import java.io.Serializable;
import org.apache.avro.Schema;

/** Finds the schema that a record was written with. It travels in the job graph, and serves one thread. */
public interface WriterSchemas extends Serializable {
    /** The schema of a record's value, or a {@link RecordException} if the record is at fault. */
    Schema of(byte[] value) throws InterruptedException;

    /** The bytes before the Avro data. */
    int headerBytes();
}
