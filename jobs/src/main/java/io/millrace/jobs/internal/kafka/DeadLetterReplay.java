package io.millrace.jobs.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.engine.FailureKind;
import io.millrace.jobs.internal.broker.AdminSession;
import io.millrace.jobs.internal.broker.TopicRules;
import io.millrace.tasks.internal.settings.JobException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Sends a job's dead letters back to the inputs that they came from. Each batch and the position after it are one
 * transaction, so a letter is sent once, however often a replay is run or killed.
 */
public final class DeadLetterReplay {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final String OFFSETS_RETENTION = "offsets.retention.minutes";
    private static final String USUAL_RETENTION_MINUTES = "10080";

    /** What became of a dead letter. */
    public enum Outcome {
        SENT,
        VALUE_DROPPED,
        /** It is another job's, or from a topic that is no input of this one. */
        FOREIGN,
        TOO_LARGE
    }

    /** What to do with letters that are older than the broker keeps a position for, where it has none. */
    public enum OldLetters {
        REFUSE,
        SEND,
        SKIP
    }

    private final JobKafka kafka;
    private final Set<FailureKind> kinds;
    private final OldLetters old;
    private final String group;
    private final Map<Outcome, Long> outcomes = new TreeMap<>();
    private final Map<String, TopicRules> inputRules = new HashMap<>();
    private final Map<String, Integer> partitionCounts;

    private DeadLetterReplay(JobKafka kafka, Set<FailureKind> kinds, OldLetters old) {
        this.kafka = kafka;
        this.old = old;
        this.kinds = kinds;
        this.group = kafka.groupId() + ".replay";
        this.partitionCounts = kafka.ensureTopics(Stream.concat(
                        kafka.topics().inputs().stream(),
                        Stream.of(kafka.topics().deadLetters()))
                .toList());
    }

    /**
     * Replays the letters of these kinds that are there now. Those that fail again wait for the next replay.
     *
     * @return how many had each outcome
     * @throws JobException if the broker cannot be used, or there are old letters to refuse
     */
    public static Map<Outcome, Long> run(JobKafka kafka, Set<FailureKind> kinds, OldLetters old) {
        try {
            return new DeadLetterReplay(kafka, kinds, old).run();
        } catch (KafkaException e) {
            throw kafka.clients().explain(e);
        }
    }

    private Map<Outcome, Long> run() {
        Properties reading = kafka.clients().consumer();
        reading.putAll(Map.of(
                ConsumerConfig.GROUP_ID_CONFIG, group,
                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false",
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"));
        Properties writing = kafka.clients().producer();
        writing.setProperty(ProducerConfig.TRANSACTIONAL_ID_CONFIG, kafka.transactionalIdPrefix() + ".replay");
        // The job cannot read past the open transaction of a replay that was killed.
        writing.setProperty(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, String.valueOf(PATIENCE.toMillis()));
        try (AdminSession admin = new AdminSession(writing, PATIENCE);
                KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(reading);
                KafkaProducer<byte[], byte[]> producer = new KafkaProducer<>(writing)) {
            kafka.topics()
                    .inputs()
                    .forEach(input -> inputRules.put(input, OutputEncoder.rulesOf(input, admin, writing)));
            // This ends any earlier replay, so the position that is read next is final.
            producer.initTransactions();
            String topic = kafka.topics().deadLetters();
            List<TopicPartition> partitions = IntStream.range(0, requireNonNull(partitionCounts.get(topic)))
                    .mapToObj(partition -> new TopicPartition(topic, partition))
                    .toList();
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            Map<TopicPartition, OffsetAndMetadata> starts = new HashMap<>(consumer.committed(ends.keySet()));
            ends.forEach((partition, end) ->
                    starts.computeIfAbsent(partition, unknown -> firstStart(partition, end, consumer, admin)));
            // This also renews the positions of partitions that have no new letter.
            producer.beginTransaction();
            producer.sendOffsetsToTransaction(starts, consumer.groupMetadata());
            producer.commitTransaction();
            ends.forEach((partition, end) -> replay(
                    partition, new ReplayPosition(requireNonNull(starts.get(partition))), end, consumer, producer));
        }
        return outcomes;
    }

    /** There is no position before the first replay, but also none long after the last. */
    private OffsetAndMetadata firstStart(
            TopicPartition partition, long end, KafkaConsumer<byte[], byte[]> consumer, AdminSession admin) {
        String node = admin.call(client -> client.describeCluster().nodes())
                .iterator()
                .next()
                .idString();
        Duration retention = Duration.ofMinutes(Long.parseLong(admin.settingsOf(ConfigResource.Type.BROKER, node)
                .getOrDefault(OFFSETS_RETENTION, USUAL_RETENTION_MINUTES)));
        Instant forgotten = Instant.now().minus(retention).truncatedTo(ChronoUnit.SECONDS);
        OffsetAndTimestamp recent = consumer.offsetsForTimes(Map.of(partition, Math.max(0, forgotten.toEpochMilli())))
                .get(partition);
        long oldEnd = recent == null ? end : recent.offset();
        long first =
                requireNonNull(consumer.beginningOffsets(List.of(partition)).get(partition));
        if (oldEnd > first && old == OldLetters.REFUSE) {
            throw new JobException(
                    partition.topic() + " has dead letters from before " + forgotten + ", and Kafka keeps"
                            + " no note of a replay that long ago. Add --old send if they were never replayed, or --old skip.");
        }
        return new OffsetAndMetadata(old == OldLetters.SKIP ? oldEnd : first);
    }

    private void replay(
            TopicPartition partition,
            ReplayPosition position,
            long end,
            KafkaConsumer<byte[], byte[]> consumer,
            KafkaProducer<byte[], byte[]> producer) {
        consumer.assign(List.of(partition));
        consumer.seek(partition, position.firstOffsetOf(kinds));
        for (Instant deadline = Instant.now().plus(PATIENCE); consumer.position(partition) < end; ) {
            ConsumerRecords<byte[], byte[]> letters = consumer.poll(POLL);
            if (letters.isEmpty()) {
                if (Instant.now().isAfter(deadline)) {
                    throw new TimeoutException();
                }
                continue;
            }
            producer.beginTransaction();
            for (ConsumerRecord<byte[], byte[]> letter : letters) {
                kindOf(letter)
                        .filter(kind -> letter.offset() < end && letter.offset() >= position.offsetOf(kind))
                        .ifPresent(kind -> outcomes.merge(send(letter, kind, producer), 1L, Long::sum));
            }
            position.advance(kinds, Math.min(end, consumer.position(partition)));
            producer.sendOffsetsToTransaction(Map.of(partition, position.stored()), consumer.groupMetadata());
            producer.commitTransaction();
            deadline = Instant.now().plus(PATIENCE);
        }
    }

    /** Empty for a kind that was not asked for, and for a record that is no dead letter. */
    private Optional<FailureKind> kindOf(ConsumerRecord<byte[], byte[]> letter) {
        String label = header(letter, OutputRouter.KIND);
        return kinds.stream().filter(kind -> kind.label().equals(label)).findFirst();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The commit fails if a send has.
    private Outcome send(
            ConsumerRecord<byte[], byte[]> letter, FailureKind kind, KafkaProducer<byte[], byte[]> producer) {
        TopicRules input = inputRules.get(header(letter, OutputRouter.SOURCE_TOPIC));
        if (input == null || !header(letter, OutputRouter.JOB).equals(kafka.jobName())) {
            return Outcome.FOREIGN;
        }
        // Millrace 0.1.0 did not mark a letter that had dropped its value.
        if (!header(letter, OutputRouter.TRUNCATED).isEmpty()
                || (letter.value() == null && kind != FailureKind.EMPTY)) {
            return Outcome.VALUE_DROPPED;
        }
        long partition = number(letter, OutputRouter.SOURCE_PARTITION);
        long timestamp = number(letter, OutputRouter.SOURCE_TIMESTAMP);
        ProducerRecord<byte[], byte[]> original = new ProducerRecord<>(
                input.topic(),
                partition >= 0 && partition < requireNonNull(partitionCounts.get(input.topic()))
                        ? (Integer) (int) partition
                        : null,
                input.accepts(timestamp, System.currentTimeMillis()) ? (Long) timestamp : null,
                letter.key(),
                letter.value(),
                Stream.of(letter.headers().toArray())
                        .filter(header -> !header.key().matches("millrace\\.(job|error\\..*|source\\..*)"))
                        .toList());
        if (!input.fits(original)) {
            return Outcome.TOO_LARGE;
        }
        producer.send(original);
        return Outcome.SENT;
    }

    /** Empty where it is missing. */
    private static String header(ConsumerRecord<byte[], byte[]> letter, String name) {
        return Optional.ofNullable(letter.headers().lastHeader(name))
                .map(header -> header.value())
                .map(value -> new String(value, UTF_8))
                .orElse("");
    }

    /** Negative where it is missing. */
    private static long number(ConsumerRecord<byte[], byte[]> letter, String name) {
        String text = header(letter, name);
        return text.matches("\\d{1,18}") ? Long.parseLong(text) : -1;
    }
}
