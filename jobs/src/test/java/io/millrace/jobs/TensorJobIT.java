package io.millrace.jobs;

import static io.millrace.jobs.testing.Records.headers;
import static io.millrace.jobs.testing.Records.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.testing.Models;
import io.millrace.jobs.internal.broker.AdminSession;
import io.millrace.jobs.internal.broker.TopicRules;
import io.millrace.jobs.internal.kafka.JobKafka;
import io.millrace.jobs.testing.Records;
import io.millrace.jobs.testing.ScalingJob;
import io.millrace.jobs.testing.TestJob;
import io.millrace.jobs.testing.Waiting;
import io.millrace.local.KafkaAndFlink;
import io.millrace.tasks.internal.settings.JobException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageGraph;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What Kafka can do to a job, shown with a model that doubles its input. */
class TensorJobIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    @TempDir
    Path folder;

    private TestJob job;

    @BeforeEach
    void writeTheModel() {
        job = TestJob.of(LOCAL, "tensor", Models.write(Models.scaling(2), folder.resolve("twice.onnx")))
                .withTopics(LOCAL.newTopic("in", 1, Map.of()), LOCAL.newTopic("out"), LOCAL.newTopic("dead"));
    }

    @Test
    void noRecordAroundATopicsLimitFailsTheJob() throws Exception {
        job = job.withTopics(
                job.input(),
                LOCAL.newTopic("out", 1, Map.of("max.message.bytes", "40000")),
                LOCAL.newTopic("dead", 1, Map.of("max.message.bytes", "41000")));
        List<Integer> lengths =
                IntStream.range(0, 40).map(i -> 9700 + 17 * i).boxed().toList();
        lengths.forEach(length -> LOCAL.send(job.input(), "" + length, row(new float[length])));

        job.with("kafka.bounded-mode=latest-offset")
                .start()
                .getJobExecutionResult()
                .get();

        Waiting.until(
                "all are committed",
                () -> LOCAL.await(job.output(), 1).size()
                                + LOCAL.await(job.deadLetters(), 1).size()
                        >= lengths.size());
        List<ConsumerRecord<byte[], byte[]>> results = LOCAL.await(job.output(), 1);
        List<ConsumerRecord<byte[], byte[]>> dead = LOCAL.await(job.deadLetters(), 1);
        assertThat(Stream.concat(results.stream(), dead.stream())
                        .map(Records::key)
                        .map(Integer::valueOf))
                .containsExactlyElementsOf(lengths);
        assertThat(dead)
                .allSatisfy(letter ->
                        assertThat(headers(letter.headers())).containsEntry("millrace.error.kind", "too-large"))
                .anyMatch(letter -> letter.value() != null)
                .anyMatch(letter -> letter.value() == null);
    }

    @Test
    void theProducersOwnLimitAndTheTopicsClockAreKeptToo() throws Exception {
        String lenient = LOCAL.newTopic("in", 1, Map.of("message.timestamp.after.max.ms", "" + Long.MAX_VALUE));
        job = job.withTopics(lenient, job.output(), job.deadLetters());
        long startMs = System.currentTimeMillis();
        LOCAL.send(new ProducerRecord<>(lenient, 0, startMs + Duration.ofDays(1).toMillis(), null, row(1, 2)));
        LOCAL.send(lenient, "large", row(new float[10_000]));

        job.with("kafka.producer.max.request.size=30000", "kafka.delivery-guarantee=at-least-once")
                .start();

        ConsumerRecord<byte[], byte[]> result = LOCAL.await(job.output(), 1).get(0);
        assertThat(Records.scaled(result)).containsExactly(2, 4);
        assertThat(result.timestamp()).isBetween(startMs, System.currentTimeMillis());
        assertThat(LOCAL.await(job.deadLetters(), 1)).extracting(Records::key).containsExactly("large");
    }

    @Test
    void aBackfillThatIsRestoredWithAnotherModelAndParallelismEndsAndReadsOnlyCommittedInput() throws Exception {
        job = job.withTopics(LOCAL.newTopic("in", 2, Map.of()), job.output(), job.deadLetters());
        TestJob backfill = job.with("kafka.bounded-mode=latest-offset", "flink.parallelism.default=1");
        String savepoint;
        try (KafkaProducer<byte[], byte[]> sender = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        LOCAL.bootstrapServers(),
                        "transactional.id",
                        job.input(),
                        "transaction.timeout.ms",
                        600_000),
                new ByteArraySerializer(),
                new ByteArraySerializer())) {
            byte[] key = {'k'};
            LOCAL.send(job.input(), "k", row(1));
            sender.initTransactions();
            sender.beginTransaction();
            sender.send(new ProducerRecord<>(job.input(), key, row(99))).get();
            // The open transaction holds the backfill in the middle.
            LOCAL.send(job.input(), "k", row(10));
            JobClient first = backfill.start();
            LOCAL.await(job.output(), 1);
            savepoint = first.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
                    .get();
            sender.abortTransaction();
        }
        LOCAL.send(job.input(), "k", row(1000));
        JobKafka kafka = backfill.job().kafka();
        kafka.awaitRelease();
        kafka.forgetOffsets();

        backfill.with(
                        "model=" + Models.write(Models.scaling(3), folder.resolve("thrice.onnx")),
                        "flink.parallelism.default=2",
                        "flink.execution.state-recovery.path=" + savepoint)
                .start()
                .getJobExecutionResult()
                .get(2, TimeUnit.MINUTES);

        assertThat(LOCAL.await(job.output(), 2))
                .extracting(result -> Records.scaled(result)[0])
                .containsExactly(2f, 30f);
        Waiting.until(
                "the group also has the partition that was finished before the savepoint",
                () -> backfill.groupOffsets().size() == 2);
    }

    @Test
    void missingTopicsAreMadeAndTooFewPartitionsAreWarnedOf() {
        List<String> warnings = new ArrayList<>();

        job.withTopics(job.input() + ".new", job.output() + ".new", job.deadLetters() + ".new")
                .with("flink.parallelism.default=5")
                .define(warnings);

        assertThat(warnings).singleElement().asString().startsWith("the parallelism is 5, but the input has only 4");
    }

    @Test
    void aDeadLetterTopicThatTheJobCreatesTakesTheInputsLargestRecord() {
        String large = LOCAL.newTopic("in", 1, Map.of("max.message.bytes", String.valueOf(100 << 20)));
        TestJob made = job.withTopics(large, job.output(), large + ".dead");

        made.define(new ArrayList<>());

        try (AdminSession broker = new AdminSession(made.job().kafka().clients().admin(), Duration.ofMinutes(1))) {
            assertThat(TopicRules.of(broker, made.deadLetters())
                            .fits(new ProducerRecord<>(made.deadLetters(), new byte[100 << 20])))
                    .isTrue();
        }
    }

    @Test
    void aPartitionThatIsAddedUnderARunningJobIsRead() throws Exception {
        try (ScalingJob scaling = new ScalingJob(LOCAL, folder, 1)) {
            scaling.job.start();
            scaling.send(0, 1);
            scaling.resultsUpTo(1);

            scaling.broker.call(
                    admin -> admin.createPartitions(Map.of(scaling.job.input(), NewPartitions.increaseTo(2)))
                            .all());
            scaling.send(1, 2);

            assertThat(scaling.resultsUpTo(2)).containsExactly(1, 2);
        }
    }

    @Test
    void flinksLineageHasTheJobsTopics() {
        LineageGraph lineage = job.define(new ArrayList<>()).getStreamGraph().getLineageGraph();

        assertThat(lineage.sources())
                .flatExtracting(LineageVertex::datasets)
                .extracting(LineageDataset::name)
                .containsExactly(job.input());
        assertThat(lineage.sinks())
                .flatExtracting(LineageVertex::datasets)
                .extracting(LineageDataset::name)
                .containsExactly(job.output(), job.deadLetters());
    }

    @Test
    void whatWouldFailLaterIsRefusedBeforeSubmission() {
        String compacted = LOCAL.newTopic("dead", 1, Map.of("cleanup.policy", "compact"));

        expectRefusal(job.with("kafka.dead-letters=" + compacted), "is compacted");
        expectRefusal(job.with("kafka.producer.transaction.timeout.ms=3600000"), "at most 900000 ms");
        expectRefusal(job.with("model=" + folder.resolve("absent.onnx")), "absent.onnx");
        expectRefusal(
                job.with("kafka.properties.client.id=${MILLRACE_NEVER_SET}"), "MILLRACE_NEVER_SET, which is not set");
    }

    @Test
    void aBrokerThatDoesNotAnswerIsOneLine() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            String address = silent.getInetAddress().getHostAddress() + ":" + silent.getLocalPort();

            expectRefusal(
                    job.with(
                            "kafka.bootstrap-servers=" + address,
                            "kafka.properties.default.api.timeout.ms=1000",
                            "kafka.properties.request.timeout.ms=1000"),
                    "Kafka at " + address + " does not answer");
        }
    }

    private static void expectRefusal(TestJob job, String words) {
        assertThatThrownBy(() -> job.define(new ArrayList<>()))
                .isInstanceOf(JobException.class)
                .hasMessageContaining(words)
                .hasMessageNotContaining("\n");
    }
}
