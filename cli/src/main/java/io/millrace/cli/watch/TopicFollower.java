package io.millrace.cli.watch;

import io.millrace.cli.tail.TopicReader;
import io.millrace.jobs.internal.Job;
import io.millrace.jobs.internal.kafka.JobTopics;
import io.millrace.tasks.internal.PictureTaskType;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads the ends of a job's topics into a {@link Board}. It starts a little way back, so that the page shows something
 * at once, and skips what it cannot keep up with. Only events are never skipped, since they are counted.
 */
final class TopicFollower {
    private static final Duration POLL = Duration.ofMillis(100);

    /** How far back each topic is read, over all of its partitions. */
    private static final int INPUTS = 256;

    private static final int RESULTS = 2048;
    private static final int DEAD_LETTERS = 32;
    private static final int EVENTS = 500_000;

    /** A topic may have many partitions and one camera. */
    private static final int LEAST_OF_A_PARTITION = 16;

    private final Job job;
    private final JobTopics topics;
    private final Board board;
    private final List<TopicPartition> partitions;
    private final Map<String, Long> partitionCounts;

    TopicFollower(Job job, Collection<TopicPartition> existing, Board board) {
        this.job = job;
        this.topics = job.kafka().topics();
        this.board = board;
        boolean hasCameras = job.task().type() instanceof PictureTaskType;
        this.partitions = existing.stream()
                .filter(partition -> hasCameras || !topics.inputs().contains(partition.topic()))
                .toList();
        this.partitionCounts =
                partitions.stream().collect(Collectors.groupingBy(TopicPartition::topic, Collectors.counting()));
    }

    void run() {
        if (partitions.isEmpty()) {
            board.setLoaded();
            return;
        }
        Properties properties = TopicReader.properties(job.kafka().clients());
        properties.setProperty("auto.offset.reset", "earliest");
        properties.setProperty("max.poll.records", "500");
        KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(properties);
        try {
            consumer.assign(partitions);
            follow(consumer);
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private void follow(KafkaConsumer<byte[], byte[]> consumer) {
        Map<TopicPartition, Long> firstEnds = consumer.endOffsets(partitions);
        consumer.beginningOffsets(partitions)
                .forEach((partition, start) -> consumer.seek(
                        partition, Math.max(start, firstEnds.getOrDefault(partition, 0L) - reach(partition))));
        while (true) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                TopicPartition partition = new TopicPartition(record.topic(), record.partition());
                board.add(record, record.offset() >= firstEnds.getOrDefault(partition, 0L));
            }
            boolean loaded = true;
            for (TopicPartition partition : partitions) {
                if (!partition.topic().equals(topics.events())) {
                    skipAhead(consumer, partition);
                    loaded &= consumer.position(partition) >= firstEnds.getOrDefault(partition, 0L);
                }
            }
            if (loaded) {
                board.setLoaded();
            }
        }
    }

    private void skipAhead(KafkaConsumer<?, ?> consumer, TopicPartition partition) {
        long surplus = consumer.currentLag(partition).orElse(0) - reach(partition);
        if (surplus > reach(partition)) {
            consumer.seek(partition, consumer.position(partition) + surplus);
            if (partition.topic().equals(topics.output())) {
                board.addUnread(surplus);
            }
        }
    }

    private long reach(TopicPartition partition) {
        String topic = partition.topic();
        int records = topic.equals(topics.events())
                ? EVENTS
                : topic.equals(topics.output()) ? RESULTS : topic.equals(topics.deadLetters()) ? DEAD_LETTERS : INPUTS;
        return Math.max(LEAST_OF_A_PARTITION, records / partitionCounts.getOrDefault(topic, 1L));
    }
}
