package io.millrace.jobs.internal.format;

import io.millrace.jobs.internal.kafka.KafkaRecord;
import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Decodes records of one format. A record that cannot be decoded gives a failure, and no exception. */
@FunctionalInterface
public interface FieldsReader extends Serializable {
    /** May wait, for as long as a schema registry is down. */
    DecodedRecord decode(KafkaRecord record) throws InterruptedException;

    default DataStream<DecodedRecord> applyTo(DataStream<KafkaRecord> records) {
        return records.map(this::decode, TypeInformation.of(DecodedRecord.class))
                .name("Decode")
                .uid("millrace-decode");
    }
}
