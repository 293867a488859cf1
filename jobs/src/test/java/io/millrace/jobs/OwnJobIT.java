package io.millrace.jobs;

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
                        topics.with("name=other-" + topics.input()).job().kafka(), all))
                .isEqualTo(Map.of(DeadLetterReplay.Outcome.FOREIGN, 3L));
        assertThat(DeadLetterReplay.run(kafka, Set.of(FailureKind.EMPTY)))
                .isEqualTo(Map.of(DeadLetterReplay.Outcome.SENT, 1L));
        assertThat(DeadLetterReplay.run(kafka, all))
                .isEqualTo(Map.of(DeadLetterReplay.Outcome.SENT, 1L, DeadLetterReplay.Outcome.VALUE_DROPPED, 1L));
        assertThat(DeadLetterReplay.run(kafka, all)).isEmpty();

        List<ConsumerRecord<byte[], byte[]>> input = LOCAL.await(topics.input(), 5);
        assertThat(input).extracting(Records::key).containsExactly("a", "b", "c", "c", "a");
        assertThat(input.get(4).timestamp()).isEqualTo(timestamp);
        assertThat(input.get(4).partition()).isOne();
        assertThat(input.get(4).value()).containsExactly(1, 2, 3);
        assertThat(input.get(4).headers()).containsExactlyElementsOf(trace);
    }
}
