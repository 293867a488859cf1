package io.millrace.jobs.internal.connector;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.jobs.internal.Job;
import io.millrace.jobs.internal.broker.AdminSession;
import io.millrace.jobs.testing.Waiting;
import io.millrace.local.KafkaAndFlink;
import io.millrace.tasks.internal.settings.JobException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsAddition;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the source does when its input is deleted or damaged under it. */
class InputFetcherIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    private final String topic = LOCAL.newTopic("in", 1, Map.of());
    private final TopicPartition partition = new TopicPartition(topic, 0);
    private final Properties consumer = consumerProperties();
    private final AdminSession broker = new AdminSession(consumer, Duration.ofMinutes(1));
    private final SourceMetrics metrics = new SourceMetrics(UnregisteredMetricsGroup.createSourceReaderMetricGroup());
    private final List<String> values = new ArrayList<>();
    private Position position = new Position(new KafkaPartitionSplit(partition, 0));
    private Set<RecordAddress> givenUp = Set.of();
    private InputFetcher fetcher = fetcher();

    @AfterEach
    void close() {
        fetcher.close();
        broker.close();
    }

    @Test
    void deletedRecordsAreCountedAndAllThatAreLeftAreRead() throws Exception {
        send("a");
        readUpTo(1);
        restart();
        send("b", "c", "d", "e");
        deleteBefore(3);

        readUpTo(5);

        assertThat(values).containsExactly("a", "d", "e");
        assertThat(metrics.lostInputs().getCount()).isEqualTo(2);
    }

    @Test
    void theLagCountsWhatArrivedSinceTheLastFetch() throws Exception {
        send("a".repeat(40).split(""));
        Waiting.until("the first poll has come", () -> read() > 0);
        send("b".repeat(100).split(""));

        Thread.sleep(Backlog.TRUSTED_FOR.toMillis());
        Waiting.until("the lag is right", () -> read() > 0 && metrics.pendingRecords() == 140);

        assertThat(values).as("known before they are fetched").doesNotContain("b");
    }

    @Test
    void aTransactionsDeletedMarkerIsNoLostInput() throws Exception {
        try (KafkaProducer<byte[], byte[]> sender = new KafkaProducer<>(
                Map.of("bootstrap.servers", LOCAL.bootstrapServers(), "transactional.id", topic),
                new ByteArraySerializer(),
                new ByteArraySerializer())) {
            sender.initTransactions();
            sender.beginTransaction();
            sender.send(new ProducerRecord<>(topic, new byte[] {'a'})).get();
            sender.commitTransaction();
        }
        readUpTo(2);
        restart();
        deleteBefore(2);
        send("b");

        readUpTo(3);

        assertThat(values).containsExactly("a", "b");
        assertThat(metrics.lostInputs().getCount()).isZero();
    }

    @Test
    void aTopicThatIsMadeAgainIsReadFromItsStartWhateverItsLength() throws Exception {
        send("a", "b");
        readUpTo(2);

        makeAgainWith("c", "d", "e");
        readUpTo(3);
        restart();
        makeAgainWith("f", "g", "h", "i");
        readUpTo(4);
        makeAgainWith("j");
        readUpTo(1);

        assertThat(String.join("", values)).isEqualTo("abcdefghij");
        assertThat(metrics.lostInputs().getCount()).isEqualTo(3);
    }

    @Test
    void aTopicThatIsMadeAgainIsNoticedHoweverSoonTheConsumerFindsIt() throws Exception {
        consumer.putAll(Map.of("retry.backoff.ms", "1", "retry.backoff.max.ms", "1", "fetch.max.wait.ms", "1"));
        restart();
        List<String> sent = new ArrayList<>();

        for (int length = 1; length <= 12; length++) {
            String[] texts = IntStream.range(sent.size(), sent.size() + length)
                    .mapToObj(String::valueOf)
                    .toArray(String[]::new);
            sent.addAll(List.of(texts));
            makeAgainWith(texts);
            readUpTo(length);
        }

        assertThat(values).isEqualTo(sent);
    }

    @Test
    void whatWasFetchedAheadFromADeletedTopicHidesNoRecordOfTheNewOne() throws Exception {
        makeAgain(2);
        send(0, "a".repeat(100).split(""));
        send(1, "a".repeat(100).split(""));
        fetcher.handleSplitsChanges(
                new SplitsAddition<>(List.of(new KafkaPartitionSplit(new TopicPartition(topic, 1), 0))));
        Waiting.until("the first poll has come", () -> read() >= 0 && !values.isEmpty());

        makeAgain(2);
        send(0, "b".repeat(100).split(""));
        send(1, "b".repeat(100).split(""));
        send(0, "end");
        send(1, "end");
        Waiting.until("both ends are read", () -> read() >= 0 && Collections.frequency(values, "end") == 2);

        assertThat(Collections.frequency(values, "b")).isEqualTo(200);
    }

    @Test
    void aDamagedBatchEndsTheJobByItsAddressUntilItIsGivenUp() throws Exception {
        send("a");
        send("damage me");
        send("c");
        damageOnDisk("damage me");

        assertThatThrownBy(() -> {
                    for (int polls = 0; polls < 30; polls++) {
                        read();
                    }
                })
                .isInstanceOf(SuppressRestartsException.class)
                .hasRootCauseInstanceOf(JobException.class)
                .rootCause()
                .hasMessageContaining("add " + topic + ":0:1 to kafka.skip-unreadable");
        givenUp = Set.of(new RecordAddress(topic, 0, 1));
        restart();
        readUpTo(3);

        assertThat(values).containsExactly("a", "c");
        assertThat(metrics.lostInputs().getCount()).isEqualTo(1);
    }

    /** Goes on from the position as a checkpoint stores it. */
    private void restart() throws IOException {
        fetcher.close();
        InputSplit.Serializer stored = new InputSplit.Serializer();
        position = new Position(stored.deserialize(stored.getVersion(), stored.serialize(position.toSplit())));
        fetcher = fetcher();
    }

    private InputFetcher fetcher() {
        InputFetcher made = new InputFetcher(consumer, topic, givenUp, metrics);
        made.handleSplitsChanges(new SplitsAddition<>(List.of(position.toSplit())));
        return made;
    }

    private void readUpTo(long offset) throws InterruptedException {
        Waiting.until("offset " + offset + " is reached", () -> read() == offset);
    }

    /** Fetches once, and gives the position after that. */
    private long read() {
        RecordsWithSplitIds<InputFetcher.Fetched> batch = fetcher.fetch();
        while (batch.nextSplit() != null) {
            Stream.generate(batch::nextRecordFromSplit)
                    .takeWhile(Objects::nonNull)
                    .forEach(fetched -> {
                        position.moveTo(fetched.next(), fetched.topicId());
                        Optional.ofNullable(fetched.record())
                                .ifPresent(record -> values.add(new String(record.value(), UTF_8)));
                    });
        }
        return position.nextOffset();
    }

    private void send(String... texts) {
        send(0, texts);
    }

    private void send(int to, String... texts) {
        try (KafkaProducer<byte[], byte[]> sender =
                new KafkaProducer<>(consumer, new ByteArraySerializer(), new ByteArraySerializer())) {
            Stream.of(texts)
                    .map(text -> sender.send(new ProducerRecord<>(topic, to, null, text.getBytes(UTF_8))))
                    .toList()
                    .forEach(sent -> assertThat(sent).succeedsWithin(Duration.ofMinutes(1)));
        }
    }

    private void deleteBefore(long offset) {
        broker.call(admin -> admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(offset)))
                .all());
    }

    private void damageOnDisk(String value) throws IOException {
        int id = broker.call(admin -> admin.describeCluster().controller()).id();
        String logs = broker.call(admin -> admin.describeLogDirs(List.of(id)).allDescriptions())
                .get(id)
                .keySet()
                .iterator()
                .next();
        Path segment = Path.of(logs, partition.toString(), "0".repeat(20) + ".log");
        try (RandomAccessFile file = new RandomAccessFile(segment.toFile(), "rw")) {
            file.seek(Files.readString(segment, ISO_8859_1).indexOf(value));
            file.write('?');
        }
    }

    private void makeAgainWith(String... texts) throws InterruptedException {
        makeAgain(1);
        send(texts);
    }

    private void makeAgain(int partitions) throws InterruptedException {
        broker.call(admin -> admin.deleteTopics(List.of(topic)).all());
        Waiting.until("it is gone", () -> broker.partitionsOf(topic) == 0);
        broker.call(admin -> admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1)))
                .all());
        Waiting.until("it is back", () -> broker.partitionsOf(topic) == partitions);
    }

    private static Properties consumerProperties() {
        Properties properties = Job.read(
                        Path.of("../config/tensor.yaml"),
                        List.of("kafka.bootstrap-servers=" + LOCAL.bootstrapServers()))
                .kafka()
                .clients()
                .consumer();
        properties.setProperty(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        return properties;
    }
}
