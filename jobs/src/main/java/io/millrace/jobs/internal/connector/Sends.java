package io.millrace.jobs.internal.connector;

import io.millrace.jobs.internal.broker.TopicRules;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Sends records through one producer, and keeps what the broker answers: where each went, or the first refusal. */
final class Sends {
    private final KafkaProducer<byte[], byte[]> producer;
    private final Map<TopicPartition, Placement> placements = new HashMap<>();
    private volatile @Nullable Exception refusal;

    Sends(KafkaProducer<byte[], byte[]> producer) {
        this.producer = producer;
    }

    /** Sends a record whose place need not be known. */
    void send(ProducerRecord<byte[], byte[]> record) throws IOException {
        send(record, placed -> {});
    }

    /** Sends a record, and adds it to the {@link #spans}. */
    void sendAndLocate(ProducerRecord<byte[], byte[]> record) throws IOException {
        int checksum = Span.checksumOf(record.key(), record.value());
        long sizeBytes = TopicRules.sizeBytes(record);
        send(record, placed -> locate(placed, checksum, sizeBytes));
    }

    /** Returns when the broker has taken every record, and throws if it has refused one. */
    void flush() throws IOException {
        throwIfRefused();
        producer.flush();
        throwIfRefused();
    }

    /** Where the records are, after a {@link #flush}. */
    synchronized Map<TopicPartition, List<Span>> spans() {
        return placements.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, entry -> List.copyOf(entry.getValue().spans)));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the same outcome.
    private void send(ProducerRecord<byte[], byte[]> record, Consumer<RecordMetadata> onTaken) throws IOException {
        throwIfRefused();
        producer.send(record, (placed, error) -> {
            if (error == null) {
                onTaken.accept(placed);
            } else if (refusal == null) {
                refusal = error;
            }
        });
    }

    private synchronized void locate(RecordMetadata placed, int checksum, long sizeBytes) {
        if (!placed.hasOffset()) {
            refusal = new KafkaException("the broker did not say where it put a record in " + placed.topic());
            return;
        }
        placements
                .computeIfAbsent(new TopicPartition(placed.topic(), placed.partition()), partition -> new Placement())
                .add(placed.offset(), checksum, sizeBytes);
    }

    private void throwIfRefused() throws IOException {
        Exception first = refusal;
        if (first != null) {
            throw new IOException("Kafka did not take a record", first);
        }
    }

    /** The spans of one partition, whose records the broker acknowledges in order. */
    private static final class Placement {
        private final List<Span> spans = new ArrayList<>();
        private long lastSpanBytes;

        void add(long offset, int checksum, long sizeBytes) {
            int last = spans.size() - 1;
            if (last >= 0 && spans.get(last).endOffset() == offset && lastSpanBytes < Span.FULL_BYTES) {
                spans.set(last, spans.get(last).plus(checksum));
                lastSpanBytes += sizeBytes;
            } else {
                spans.add(Span.startingAt(offset).plus(checksum));
                lastSpanBytes = sizeBytes;
            }
        }
    }
}
