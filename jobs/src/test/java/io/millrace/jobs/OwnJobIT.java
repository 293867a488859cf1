package io.millrace.jobs;

import static io.millrace.jobs.internal.kafka.DeadLetterReplay.OldLetters.REFUSE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.FailureKind;
import io.millrace.engine.internal.demo.Scene;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.jobs.internal.kafka.DeadLetterReplay;
import io.millrace.jobs.internal.kafka.JobKafka;
import io.millrace.jobs.testing.Records;
import io.millrace.jobs.testing.TestJob;
import io.millrace.local.KafkaAndFlink;
import io.millrace.operators.Inference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job of the user's own on {@link KafkaJob}, and the replay of dead letters. */
class OwnJobIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    private final TestJob topics = TestJob.of(LOCAL, "detect", "builtin:shapes")
            .withTopics(
                    LOCAL.newTopic("in", 2, Map.of()),
                    LOCAL.newTopic("out", 1, Map.of()),
                    LOCAL.newTopic("dead", 1, Map.of("max.message.bytes", "100000")));

    @Test
    void itWritesWhatAJobFilesJobWrites() throws Exception {
        Scene scene = Scene.draw(3);
        LOCAL.send(topics.input(), "door", scene.jpeg());
        LOCAL.send(topics.input(), "door", new byte[] {1, 2, 3});
        KafkaJob kafka = KafkaJob.builder(topics.input())
                .bootstrapServers(LOCAL.bootstrapServers())
                .input(topics.input())
                .output(topics.output())
                .set("kafka.dead-letters", topics.deadLetters())
                .build();
        StreamExecutionEnvironment env = LOCAL.environment();
        env.configure(Configuration.fromMap(Map.of("pipeline.generic-types", "false")));

        kafka.write(Inference.of("builtin:shapes", DetectTask.builder().build())
                .applyTo(kafka.read(env), KafkaInput::value)
                .map(KafkaOutput::of));
        env.executeAsync();

        JsonNode result = Records.json(LOCAL.await(topics.output(), 1).get(0).value());
        Records.expectShapesOf(scene, result);
        assertThat(result.at("/source/key").asText()).isEqualTo("door");
        assertThat(Records.headers(LOCAL.await(topics.deadLetters(), 1).get(0).headers()))
                .containsEntry("millrace.error.kind", "unsupported-format")
                .containsEntry("millrace.job", topics.input());
    }

    @Test
    void allThatABuilderLacksIsNamedTogether() {
        assertThatThrownBy(() -> KafkaJob.builder("job").input("in").build())
                .hasMessageContainingAll("kafka.bootstrap-servers", "kafka.output");
    }

    @Test
    void aReplaySendsEachDeadLetterBackOnceAsItWasButNotOneThatDroppedItsValue() throws Exception {
        long timestamp = System.currentTimeMillis() - 60_000;
        List<org.apache.kafka.common.header.Header> trace = List.of(new RecordHeader("trace", new byte[] {'t'}));
        LOCAL.send(new ProducerRecord<>(topics.input(), 1, timestamp, new byte[] {'a'}, new byte[] {1, 2, 3}, trace));
        LOCAL.send(new ProducerRecord<>(topics.input(), 1, new byte[] {'b'}, new byte[200_000]));
        LOCAL.send(new ProducerRecord<>(topics.input(), 1, new byte[] {'c'}, new byte[0]));
        topics.with("kafka.bounded-mode=latest-offset")
                .start()
                .getJobExecutionResult()
                .get();
        LOCAL.await(topics.deadLetters(), 3);
        JobKafka kafka = topics.job().kafka();
        Set<FailureKind> all = Set.of(FailureKind.values());

        assertThat(DeadLetterReplay.run(
                        topics.with("name=other-" + topics.input()).job().kafka(), all, REFUSE))
                .isEqualTo(Map.of(DeadLetterReplay.Outcome.FOREIGN, 3L));
        assertThat(DeadLetterReplay.run(kafka, Set.of(FailureKind.EMPTY), REFUSE))
                .isEqualTo(Map.of(DeadLetterReplay.Outcome.SENT, 1L));
        assertThat(DeadLetterReplay.run(kafka, all, REFUSE))
                .isEqualTo(Map.of(DeadLetterReplay.Outcome.SENT, 1L, DeadLetterReplay.Outcome.VALUE_DROPPED, 1L));
        assertThat(DeadLetterReplay.run(kafka, all, REFUSE)).isEmpty();

        List<ConsumerRecord<byte[], byte[]>> input = LOCAL.await(topics.input(), 5);
        assertThat(input).extracting(Records::key).containsExactly("a", "b", "c", "c", "a");
        assertThat(input.get(4).timestamp()).isEqualTo(timestamp);
        assertThat(input.get(4).partition()).isOne();
        assertThat(input.get(4).value()).containsExactly(1, 2, 3);
        assertThat(input.get(4).headers()).containsExactlyElementsOf(trace);
    }

    @ParameterizedTest
    @CsvSource({"SEND, 2", "SKIP, 1"})
    void aLetterThatMayHaveBeenReplayedLongAgoNeedsADecision(DeadLetterReplay.OldLetters decision, long sent) {
        TestJob job = topics.withTopics(
                topics.input(), topics.output(), LOCAL.newTopic("dead", 1, Map.of("retention.ms", "-1")));
        JobKafka kafka = job.job().kafka();
        for (int days : new int[] {8, 6}) {
            long timestamp = System.currentTimeMillis() - Duration.ofDays(days).toMillis();
            ProducerRecord<byte[], byte[]> letter =
                    new ProducerRecord<>(job.deadLetters(), 0, timestamp, null, new byte[1]);
            Map.of(
                            "error.kind",
                            "corrupt",
                            "source.topic",
                            job.input(),
                            "job",
                            job.job().name())
                    .forEach((name, value) -> letter.headers().add("millrace." + name, value.getBytes(UTF_8)));
            LOCAL.send(letter);
        }
        Set<FailureKind> all = Set.of(FailureKind.values());

        assertThatThrownBy(() -> DeadLetterReplay.run(kafka, all, REFUSE)).hasMessageContaining("--old send");
        assertThat(DeadLetterReplay.run(kafka, all, decision)).isEqualTo(Map.of(DeadLetterReplay.Outcome.SENT, sent));
        assertThat(DeadLetterReplay.run(kafka, all, REFUSE)).isEmpty();
    }
}
