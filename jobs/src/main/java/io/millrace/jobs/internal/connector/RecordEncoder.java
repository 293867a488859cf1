package io.millrace.jobs.internal.connector;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.metrics.MetricGroup;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Makes each element of a stream into one record, for a topic that will take it. It travels in the job graph. */
public interface RecordEncoder<T> extends Serializable {
    /** The topics that it writes to. */
    List<String> topics();

    /** Called whenever a subtask starts. */
    void open(MetricGroup operator);

    ProducerRecord<byte[], byte[]> encode(T element);
}
