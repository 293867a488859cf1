package io.millrace.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.jobs.internal.kafka.KafkaRecord;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * One record of a {@link KafkaJob}'s input.
 *
 * @param timestamp milliseconds since 1970, or -1 if it has none
 */
public record KafkaInput(
        String topic,
        int partition,
        long offset,
        long timestamp,
        byte @Nullable [] key,
        byte @Nullable [] value,
        List<KafkaHeader> headers) {

    /** The key as UTF-8; empty if there is none. */
    public String keyText() {
        return key == null ? "" : new String(key, UTF_8);
    }

    static KafkaInput of(ConsumerRecord<byte[], byte[]> record) {
        List<KafkaHeader> headers = new ArrayList<>();
        record.headers().forEach(header -> headers.add(new KafkaHeader(header.key(), header.value())));
        return new KafkaInput(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                record.key(),
                record.value(),
                headers);
    }

    KafkaRecord toRecord() {
        return new KafkaRecord(topic, partition, offset, timestamp, key, value, KafkaHeader.toHeaders(headers));
    }
}
