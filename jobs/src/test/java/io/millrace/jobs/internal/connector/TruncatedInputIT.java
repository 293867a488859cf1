package io.millrace.jobs.internal.connector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.jobs.internal.Job;
import io.millrace.jobs.testing.Waiting;
import io.millrace.local.LocalKafka;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsAddition;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a restored source does after a power cut has cost the broker its last records. */
class TruncatedInputIT {
    private static final TopicPartition PARTITION = new TopicPartition("in", 0);

    private final SourceMetrics metrics = new SourceMetrics(UnregisteredMetricsGroup.createSourceReaderMetricGroup());
    private final StringBuilder values = new StringBuilder();
    private Position position = new Position(new KafkaPartitionSplit(PARTITION, 0));

    @Test
    void readingGoesOnAtTheFirstNewRecord(@TempDir Path data) throws Exception {
        Path segment;
        long keptBytes;
        try (LocalKafka kafka = LocalKafka.builder().dataFolder(data).start()) {
            sendAndRead(kafka, "ab");
            segment = find(data, PARTITION.toString()).resolve("0".repeat(20) + ".log");
            keptBytes = Files.size(segment);
            sendAndRead(kafka, "cd");
        }
        Files.delete(find(data, ".kafka_cleanshutdown"));
        try (RandomAccessFile file = new RandomAccessFile(segment.toFile(), "rw")) {
            file.setLength(keptBytes);
        }

        try (LocalKafka kafka = LocalKafka.builder().dataFolder(data).start()) {
            sendAndRead(kafka, "efg");
            assertThat(metrics.lostInputs().getCount()).isOne();
            // As with a broker that was restored from a backup.
            position.moveTo(new OffsetAndMetadata(position.nextOffset(), Optional.of(99), ""), position.topicId());
            sendAndRead(kafka, "h");
        }

        assertThat(values).hasToString("abcdefgh");
        assertThat(metrics.lostInputs().getCount()).isEqualTo(2);
    }

    /** Sends a record of each letter, and reads up to the last from the position as a checkpoint stores it. */
    private void sendAndRead(LocalKafka kafka, String letters) throws Exception {
        Properties client = Job.read(
                        Path.of("../config/tensor.yaml"),
                        List.of("kafka.bootstrap-servers=" + kafka.bootstrapServers()))
                .kafka()
                .clients()
                .consumer();
        client.setProperty("auto.offset.reset", "none");
        try (KafkaProducer<byte[], byte[]> sender =
                new KafkaProducer<>(client, new ByteArraySerializer(), new ByteArraySerializer())) {
            for (byte letter : letters.getBytes(UTF_8)) {
                sender.send(new ProducerRecord<>(PARTITION.topic(), 0, null, new byte[] {letter}))
                        .get();
            }
        }
        InputSplit.Serializer stored = new InputSplit.Serializer();
        KafkaPartitionSplit split = stored.deserialize(stored.getVersion(), stored.serialize(position.toSplit()));
        try (InputFetcher fetcher = new InputFetcher(client, "group", Set.of(), metrics)) {
            fetcher.handleSplitsChanges(new SplitsAddition<>(List.of(split)));
            Waiting.until("the last is read", () -> {
                take(fetcher.fetch());
                return values.toString().endsWith(letters.substring(letters.length() - 1));
            });
        }
    }

    private void take(RecordsWithSplitIds<InputFetcher.Fetched> batch) {
        while (batch.nextSplit() != null) {
            Stream.generate(batch::nextRecordFromSplit)
                    .takeWhile(Objects::nonNull)
                    .forEach(fetched -> {
                        position.moveTo(fetched.next(), fetched.topicId());
                        Optional.ofNullable(fetched.record())
                                .ifPresent(record -> values.append(new String(record.value(), UTF_8)));
                    });
        }
    }

    private static Path find(Path folder, String name) throws Exception {
        try (Stream<Path> children = Files.list(folder)) {
            return Stream.concat(Stream.of(folder), children)
                    .map(parent -> parent.resolve(name))
                    .filter(Files::exists)
                    .findFirst()
                    .orElseThrow();
        }
    }
}
