package io.millrace.jobs;

import static io.millrace.jobs.testing.Records.headers;
import static io.millrace.jobs.testing.Records.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.Limits;
import io.millrace.engine.image.Picture;
import io.millrace.engine.internal.demo.Scene;
import io.millrace.jobs.testing.Records;
import io.millrace.jobs.testing.TestJob;
import io.millrace.local.KafkaAndFlink;
import io.millrace.video.internal.source.VideoWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class VideoJobIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    private static final long START_MS = (System.currentTimeMillis() / 1000 - 60) * 1000;

    private final TestJob job = TestJob.of(LOCAL, "detect", "builtin:shapes");

    @TempDir
    Path folder;

    @Test
    void eachFrameTakenGivesAResultAtItsOwnTimeAndEachBadClipOneDeadLetter() throws Exception {
        byte[] good = clip(4);
        List<byte[]> bad =
                List.of(Arrays.copyOf(good, good.length - 100), Scene.draw(0).jpeg(), clip(6));
        send(START_MS, good);
        bad.forEach(value -> send(START_MS + 1000, value));
        send(START_MS + 2000, good);

        job.with("kafka.format=video", "video.fps=2", "limits.clip-frames=5", "kafka.bounded-mode=latest-offset")
                .define(new ArrayList<>())
                .execute();

        List<ConsumerRecord<byte[], byte[]>> results = LOCAL.await(job.output(), 4);
        assertThat(results).extracting(result -> result.timestamp() - START_MS).containsExactly(0L, 500L, 2000L, 2500L);
        assertThat(results).allSatisfy(result -> {
            JsonNode json = json(result.value());
            assertThat(json.at("/frame/timestamp").asLong()).isEqualTo(result.timestamp());
            assertThat(json.at("/source/timestamp").asLong()).isEqualTo(result.timestamp() / 1000 * 1000);
            assertThat(headers(result.headers()))
                    .containsEntry("millrace.source.timestamp", Long.toString(result.timestamp()));
            Records.expectShapesOf(Scene.draw(result.timestamp() % 1000 / 250), json);
        });
        List<ConsumerRecord<byte[], byte[]>> dead = LOCAL.await(job.deadLetters(), 3);
        assertThat(dead).extracting(ConsumerRecord::value).containsExactlyElementsOf(bad);
        assertThat(dead)
                .extracting(letter -> headers(letter.headers()).get("millrace.error.kind"))
                .containsExactly("corrupt", "unsupported-format", "too-large");
    }

    @Test
    void aStillCameraIsRunOnceInEachClipAndItsResultsSaySo() throws Exception {
        byte[] still = clip(3, frame -> 0);
        send(START_MS, still);
        send(START_MS + 750, still);

        job.with(
                        "kafka.format=video",
                        "video.fps=4",
                        "video.skip-unchanged=true",
                        "track.enabled=true",
                        "kafka.bounded-mode=latest-offset")
                .define(new ArrayList<>())
                .execute();

        List<JsonNode> results = LOCAL.await(job.output(), 6).stream()
                .map(result -> json(result.value()))
                .toList();
        assertThat(results)
                .extracting(result -> result.at("/frame/reused").asBoolean())
                .containsExactly(false, true, true, false, true, true);
        results.forEach(result -> Records.expectShapesOf(Scene.draw(0), result));
    }

    @Test
    void refusesKeysThatWouldDoNothing() {
        assertThatThrownBy(job.with("video.skip-unchanged=true")::job)
                .hasMessageContaining("needs kafka.format to be video");
        assertThatThrownBy(job.with("video.fps=2")::job).hasMessageContaining("needs kafka.format to be video");
        assertThatThrownBy(job.with("kafka.format=video", "kafka.max-fps=2")::job)
                .hasMessageContaining("set video.fps");
    }

    private void send(long timestampMs, byte[] value) {
        LOCAL.send(new ProducerRecord<>(job.input(), 0, timestampMs, "door".getBytes(UTF_8), value));
    }

    /** A new scene every quarter of a second. */
    private byte[] clip(int frames) throws IOException {
        return clip(frames, frame -> frame);
    }

    private byte[] clip(int frames, IntUnaryOperator scene) throws IOException {
        Path file = folder.resolve("clip.mp4");
        try (VideoWriter writer = new VideoWriter(file, frames)) {
            for (int n = 0; n < frames; n++) {
                writer.write(Picture.decode(Scene.draw(scene.applyAsInt(n)).jpeg(), Limits.DEFAULT), 250L * n);
            }
        }
        return Files.readAllBytes(file);
    }
}
