package io.millrace.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.internal.demo.Scene;
import io.millrace.engine.testing.Models;
import io.millrace.jobs.internal.Job;
import io.millrace.jobs.testing.Records;
import io.millrace.jobs.testing.StandInRegistry;
import io.millrace.jobs.testing.TestJob;
import io.millrace.jobs.testing.Waiting;
import io.millrace.local.KafkaAndFlink;
import io.millrace.tasks.internal.settings.JobException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.flink.core.execution.JobClient;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FieldsJobIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    @TempDir
    Path folder;

    @Test
    void jsonGoesInAndComesOutBesideTheAnswersAndBadRecordsFailAlone() throws Exception {
        TestJob job = doubling().with("kafka.format=json", "tensor.null-as-nan=true");
        List.of(
                        "\uFEFF{\"b\": {\"c\": 0.1},\n \"a\": 2, \"id\": 12345678901234567890.10}",
                        "{\"a\": 2}",
                        "{\"a\": ",
                        "{\"a\": null, \"b\": {\"c\": 3e38}, \"é\": \"🙂\"}")
                .forEach(record -> LOCAL.send(job.input(), "k", record.getBytes(UTF_8)));

        job.start();

        assertThat(LOCAL.await(job.output(), 2))
                .extracting(result -> new String(result.value(), UTF_8)
                        .replaceFirst("^\\{\"source\":\\{\"topic\".*\"model\":\"sha256:\\w+\",", ""))
                .containsExactly(
                        "\"record\":{\"b\": {\"c\": 0.1},  \"a\": 2, \"id\": 12345678901234567890.10},\"outputs\":{\"y\":[4.0,0.2]}}",
                        "\"record\":{\"a\": null, \"b\": {\"c\": 3e38}, \"é\": \"🙂\"},\"outputs\":{\"y\":[\"NaN\",\"Infinity\"]}}");
        assertThat(LOCAL.await(job.deadLetters(), 2))
                .extracting(FieldsJobIT::error)
                .containsExactly("the field '/b/c' is missing", "the record is not valid JSON at byte 6");
    }

    @Test
    void aSchemaEvolvesUnderARunningJobWhichWaitsOutItsRegistry() throws Exception {
        Schema first = SchemaBuilder.record("R")
                .fields()
                .requiredInt("a")
                .name("b")
                .type()
                .map()
                .values()
                .floatType()
                .noDefault()
                .endRecord();
        Schema second = SchemaBuilder.record("R")
                .fields()
                .requiredString("note")
                .name("b")
                .type()
                .map()
                .values()
                .floatType()
                .noDefault()
                .optionalDouble("a")
                .endRecord();
        try (StandInRegistry registry = new StandInRegistry()) {
            TestJob job = doubling().with("kafka.format=avro-confluent", "kafka.schema-registry=" + registry.url());
            LOCAL.send(
                    job.input(),
                    "k",
                    registry.frame(
                            1,
                            new GenericRecordBuilder(first)
                                    .set("a", 1)
                                    .set("b", Map.of("c", 2f))
                                    .build()));
            JobClient client = job.start();
            LOCAL.await(job.output(), 1);

            registry.outage = 503;
            LOCAL.send(
                    job.input(),
                    "k",
                    registry.frame(
                            2,
                            new GenericRecordBuilder(second)
                                    .set("note", "new")
                                    .set("a", 3.0)
                                    .set("b", Map.of("c", 4f))
                                    .build()));
            LOCAL.send(job.input(), "k", new byte[] {0, 0, 0, 0, 99, 2});
            awaitRequests(registry, 4);
            registry.outage = 0;

            assertThat(LOCAL.await(job.output(), 2))
                    .extracting(result ->
                            Records.json(result.value()).at("/outputs/y").toString())
                    .containsExactly("[2.0,4.0]", "[6.0,8.0]");
            assertThat(LOCAL.await(job.deadLetters(), 1))
                    .extracting(FieldsJobIT::error)
                    .singleElement()
                    .asString()
                    .startsWith("the schema id 99 is unknown");

            registry.outage = 503;
            int before = registry.requests.size();
            LOCAL.send(job.input(), "k", new byte[] {0, 0, 0, 0, 3, 2});
            awaitRequests(registry, before + 1);
            client.cancel().get();
            assertThatThrownBy(() -> client.getJobExecutionResult().get(25, TimeUnit.SECONDS))
                    .hasMessageContaining("cancelled");
        }
    }

    @Test
    void aPictureIsReadFromAvroBytes() throws Exception {
        Schema schema = SchemaBuilder.record("Frame")
                .fields()
                .optionalBytes("image")
                .requiredString("camera")
                .endRecord();
        Path file = Files.writeString(folder.resolve("frame.avsc"), "\uFEFF" + schema);
        TestJob job = TestJob.of(LOCAL, "detect", "builtin:shapes")
                .with("kafka.format=avro", "kafka.schema=" + file, "kafka.image-field=/image");
        Scene scene = Scene.draw(5);
        GenericRecordBuilder frame = new GenericRecordBuilder(schema).set("camera", "door");
        LOCAL.send(job.input(), "k", StandInRegistry.encode(frame.build()));
        LOCAL.send(
                job.input(),
                "k",
                StandInRegistry.encode(
                        frame.set("image", ByteBuffer.wrap(scene.jpeg())).build()));

        job.start();

        JsonNode result = Records.json(LOCAL.await(job.output(), 1).get(0).value());
        Records.expectShapesOf(scene, result);
        assertThat(result.get("record")).hasToString("{\"camera\":\"door\"}");
        assertThat(LOCAL.await(job.deadLetters(), 1))
                .extracting(FieldsJobIT::error)
                .containsExactly("the record has no picture at /image");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            kafka.format=               | tensor.inputs.x needs kafka.format to be json
            kafka.format=video          | video is for the picture tasks
            kafka.format=avro           | avro needs kafka.schema
            kafka.format=avro-confluent | avro-confluent needs kafka.schema-registry
            kafka.schema=a.avsc         | kafka.schema needs kafka.format to be avro
            """)
    void keysThatDoNotGoTogetherAreRefused(String pair, String words) {
        List<String> pairs = List.of(
                "task=tensor",
                "model=m",
                "kafka.bootstrap-servers=localhost:1",
                "kafka.input=a",
                "kafka.output=b",
                "tensor.inputs.x=a",
                pair);

        assertThatThrownBy(() -> Job.of(pairs)).isInstanceOf(JobException.class).hasMessageContaining(words);
    }

    private TestJob doubling() {
        return TestJob.of(LOCAL, "tensor", Models.write(Models.scaling(2), folder.resolve("twice.onnx")))
                .with("tensor.inputs.x=[a, /b/c]");
    }

    private static void awaitRequests(StandInRegistry registry, int count) throws Exception {
        Waiting.until("the registry is asked", () -> registry.requests.size() >= count);
    }

    private static String error(ConsumerRecord<byte[], byte[]> deadLetter) {
        return Records.headers(deadLetter.headers()).get("millrace.error.message");
    }
}
