package io.millrace.jobs;

import static io.millrace.jobs.testing.Records.headers;
import static io.millrace.jobs.testing.Records.json;
import static io.millrace.jobs.testing.Records.key;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.internal.demo.Scene;
import io.millrace.jobs.testing.Records;
import io.millrace.jobs.testing.TestJob;
import io.millrace.jobs.testing.Waiting;
import io.millrace.local.KafkaAndFlink;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PictureJobIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    private static final long TIMESTAMP = System.currentTimeMillis() - 5000;
    private static final int GOOD = 6;

    private final TestJob job = TestJob.of(LOCAL, "detect", "builtin:shapes");

    @Test
    void everyRecordComesOutOnceAcrossTheLossOfATaskManager() throws Exception {
        // Only this test takes checkpoints, so that the failure finds results that are written and not committed.
        JobClient running = job.with(
                        "name=door",
                        "flink.execution.checkpointing.interval=14min",
                        "flink.execution.checkpointing.min-pause=14min",
                        "flink.restart-strategy.type=exponential-delay")
                .start();
        MiniCluster cluster = LOCAL.flink().miniCluster();
        Map<String, byte[]> sent = new HashMap<>(send("early"));
        commitUntil(running, GOOD);

        sent.putAll(send("late"));
        Waiting.until("the late results are written", () -> written(job.output()) == 2 * GOOD);
        cluster.terminateTaskManager(0).get();
        cluster.startTaskManager();
        commitUntil(running, 2 * GOOD);

        assertThat(written(job.output())).as("with the aborted ones").isEqualTo(3 * GOOD);
        List<ConsumerRecord<byte[], byte[]>> results = LOCAL.await(job.output(), 2 * GOOD);
        List<ConsumerRecord<byte[], byte[]>> dead = LOCAL.await(job.deadLetters(), 8);
        assertThat(Stream.concat(results.stream(), dead.stream()).map(Records::key))
                .containsExactlyInAnyOrderElementsOf(sent.keySet());
        assertThat(results).allSatisfy(result -> {
            JsonNode json = json(result.value());
            Records.expectShapesOf(Scene.draw(Long.parseLong(key(result).split(" ")[1])), json);
            assertThat(json.at("/source/key").asText()).isEqualTo(key(result));
            assertThat(json.at("/source/topic").asText()).isEqualTo(job.input());
            assertThat(result.timestamp()).isEqualTo(TIMESTAMP);
            assertThat(headers(result.headers()))
                    .isEqualTo(Map.of(
                            "trace", key(result),
                            "content-type", "application/json",
                            "millrace.source.timestamp", String.valueOf(TIMESTAMP),
                            "millrace.model", json.get("model").asText()));
        });
        assertThat(dead).allSatisfy(letter -> {
            assertThat(letter.value()).isEqualTo(sent.get(key(letter)));
            assertThat(headers(letter.headers()))
                    .containsEntry("trace", key(letter))
                    .containsEntry("millrace.job", "door")
                    .containsEntry("millrace.error.kind", key(letter).split(" ")[1])
                    .containsEntry("millrace.source.timestamp", String.valueOf(TIMESTAMP));
        });
    }

    @Test
    void aPictureOfFiveMegabytesPassesInsideJson() throws Exception {
        BufferedImage black = new BufferedImage(1400, 1300, BufferedImage.TYPE_3BYTE_BGR);
        ByteArrayOutputStream picture = new ByteArrayOutputStream();
        ImageIO.write(black, "bmp", picture);
        assertThat(picture.size()).isGreaterThan(5 << 20);
        String record = "{\"camera\": 7, \"image\": \"%s\"}"
                .formatted(Base64.getEncoder().encodeToString(picture.toByteArray()));
        LOCAL.send(job.input(), "big", record.getBytes(UTF_8));
        LOCAL.send(job.input(), "bare", picture.toByteArray());

        job.with("kafka.image-field=/image").start();

        JsonNode result = json(LOCAL.await(job.output(), 1).get(0).value());
        assertThat(result.get("width").asInt()).isEqualTo(1400);
        assertThat(result.get("record")).hasToString("{\"camera\":7}");
        assertThat(result.get("detections")).hasToString("[]");
        assertThat(LOCAL.await(job.deadLetters(), 1).get(0).value()).hasSize(picture.size());
    }

    @Test
    void theJobIsOneChain() {
        StreamExecutionEnvironment env = job.with("kafka.max-fps=5", "flink.pipeline.auto-generate-uids=false")
                .define(new ArrayList<>());

        assertThat(env.getStreamGraph().getJobGraph().getNumberOfVertices()).isOne();
    }

    /** Sends good and bad records to all the partitions, and returns their values by key. */
    private Map<String, byte[]> send(String wave) {
        Map<String, byte[]> values = new LinkedHashMap<>();
        values.put(wave + " empty null", null);
        values.put(wave + " empty", new byte[0]);
        values.put(wave + " unsupported-format", "not a picture at all".getBytes(UTF_8));
        values.put(wave + " corrupt", Arrays.copyOf(Scene.draw(0).jpeg(), 2000));
        IntStream.range(0, GOOD)
                .forEach(seed -> values.put(wave + " " + seed, Scene.draw(seed).jpeg()));
        AtomicInteger turn = new AtomicInteger();
        values.forEach((key, value) -> {
            ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                    job.input(), turn.getAndIncrement() % 4, TIMESTAMP, key.getBytes(UTF_8), value);
            record.headers()
                    .add("trace", key.getBytes(UTF_8))
                    .add("Content-Type", "image/jpeg".getBytes(UTF_8))
                    .add("millrace.job", "another".getBytes(UTF_8));
            LOCAL.send(record);
        });
        return values;
    }

    private void commitUntil(JobClient running, int results) throws InterruptedException {
        CompletableFuture<JobExecutionResult> end = running.getJobExecutionResult();
        Waiting.until(results + " results are committed", () -> {
            assertThat(end).isNotDone();
            LOCAL.flink().miniCluster().triggerCheckpoint(running.getJobID()).get();
            return LOCAL.await(job.output(), 0).size() >= results;
        });
    }

    /** How many records a topic has, committed or not. */
    private static int written(String topic) {
        try (KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", LOCAL.bootstrapServers(), "auto.offset.reset", "earliest"),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = IntStream.range(0, 4)
                    .mapToObj(partition -> new TopicPartition(topic, partition))
                    .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            int count = 0;
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                count += consumer.poll(Duration.ofMillis(100)).count();
            }
            return count;
        }
    }
}
