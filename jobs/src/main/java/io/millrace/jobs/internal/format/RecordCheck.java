package io.millrace.jobs.internal.format;

import io.millrace.engine.RecordException;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.operators.BytesOf;
import java.io.Serializable;

/** What a later stage asks of a record. It is checked before anything is decoded. */
@FunctionalInterface
public interface RecordCheck extends Serializable {
    RecordCheck NONE = record -> {};

    /** Throws a {@link RecordException} to make the record a dead letter. */
    void check(KafkaRecord record);

    /** The same bytes, of records that pass. */
    default BytesOf<KafkaRecord> before(BytesOf<KafkaRecord> bytes) {
        return record -> {
            check(record);
            return bytes.from(record);
        };
    }
}
