package io.millrace.cli.tail;

import io.millrace.jobs.internal.kafka.KafkaClients;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.errors.TimeoutException;

/** Fetches single input records by their addresses. It is in no group, so it moves no one's offsets. */
final class InputRecords implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Duration patience;

    /** The latest fetch, which often holds the next record that is asked for. */
    private List<ConsumerRecord<byte[], byte[]>> fetched = List.of();

    InputRecords(KafkaClients clients, Duration patience) {
        Properties properties = TopicReader.properties(clients);
        properties.setProperty("auto.offset.reset", "none");
        // A fetch that waits at a partition's end holds up the next one, and one that reads far ahead is wasted.
        properties.setProperty("fetch.max.wait.ms", "10");
        properties.setProperty("fetch.min.bytes", "1");
        properties.setProperty("max.partition.fetch.bytes", String.valueOf(256 << 10));
        this.consumer = new KafkaConsumer<>(properties);
        this.patience = patience;
    }

    /**
     * Empty if Kafka has deleted the record.
     *
     * @throws TimeoutException if the broker does not answer
     */
    Optional<KafkaRecord> at(InputAddress address) {
        return find(address).or(() -> {
            fetched = fetchFrom(address);
            return find(address);
        });
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    private Optional<KafkaRecord> find(InputAddress address) {
        return fetched.stream()
                .filter(record -> InputAddress.of(record).equals(address))
                .findAny()
                .map(KafkaRecord::of);
    }

    private List<ConsumerRecord<byte[], byte[]>> fetchFrom(InputAddress address) {
        consumer.assign(List.of(address.partition()));
        consumer.seek(address.partition(), address.offset());
        try {
            for (long end = System.nanoTime() + patience.toNanos(); System.nanoTime() < end; ) {
                List<ConsumerRecord<byte[], byte[]>> records =
                        consumer.poll(POLL).records(address.partition());
                if (!records.isEmpty()
                        || consumer.currentLag(address.partition()).orElse(1) == 0) {
                    return records;
                }
            }
        } catch (InvalidOffsetException deleted) {
            return List.of();
        }
        throw new TimeoutException("no answer from " + address.partition());
    }
}
