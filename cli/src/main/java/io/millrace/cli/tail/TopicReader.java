package io.millrace.cli.tail;

import static java.util.Objects.requireNonNull;

import io.millrace.jobs.internal.kafka.JobKafka;
import io.millrace.jobs.internal.kafka.KafkaClients;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Reads a topic's committed records from the start. It is in no group, so it moves no one's offsets. */
public final class TopicReader implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);

    private final KafkaClients clients;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final List<TopicPartition> partitions;

    public TopicReader(JobKafka kafka, String topic) {
        partitions = IntStream.range(
                        0, requireNonNull(kafka.ensureTopics(List.of(topic)).get(topic)))
                .mapToObj(partition -> new TopicPartition(topic, partition))
                .toList();
        clients = kafka.clients();
        Properties properties = properties(clients);
        // A fetch that waits at the end holds up the next question to the same broker.
        properties.setProperty("fetch.max.wait.ms", String.valueOf(POLL.toMillis()));
        consumer = new KafkaConsumer<>(properties);
        consumer.assign(partitions);
        consumer.seekToBeginning(partitions);
    }

    /** For a consumer that commits nothing and creates no topic, whatever the job's own does. */
    public static Properties properties(KafkaClients clients) {
        Properties properties = clients.consumer();
        properties.setProperty("enable.auto.commit", "false");
        properties.setProperty("allow.auto.create.topics", "false");
        return properties;
    }

    /** Passes over all that has been committed by now. */
    void skipToEnd() {
        consumer.endOffsets(partitions).forEach(consumer::seek);
    }

    /** All that has been committed by now, and not yet read. */
    List<ConsumerRecord<byte[], byte[]>> toCommittedEnd() {
        return upTo(consumer.endOffsets(partitions));
    }

    /** The next records, or none after a short wait. */
    ConsumerRecords<byte[], byte[]> poll() {
        return consumer.poll(POLL);
    }

    /** All that has been written to the topic, once its transactions have ended. */
    public List<ConsumerRecord<byte[], byte[]>> toEnd() {
        Properties uncommitted = clients.consumer();
        uncommitted.setProperty("isolation.level", "read_uncommitted");
        try (KafkaConsumer<byte[], byte[]> measurer = new KafkaConsumer<>(uncommitted)) {
            return upTo(measurer.endOffsets(partitions));
        }
    }

    private List<ConsumerRecord<byte[], byte[]>> upTo(Map<TopicPartition, Long> ends) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
            poll().forEach(records::add);
        }
        return records;
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
