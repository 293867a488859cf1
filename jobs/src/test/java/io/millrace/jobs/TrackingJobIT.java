package io.millrace.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.Limits;
import io.millrace.engine.image.Picture;
import io.millrace.engine.testing.Pictures;
import io.millrace.jobs.testing.Records;
import io.millrace.jobs.testing.TestJob;
import io.millrace.jobs.testing.Waiting;
import io.millrace.local.KafkaAndFlink;
import io.millrace.video.internal.source.VideoWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.checkpoint.CheckpointStatsSnapshot;
import org.apache.flink.runtime.checkpoint.CompletedCheckpointStats;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** In every camera a circle goes right and comes back, through a line and a zone that it ends in. */
class TrackingJobIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    private static final int CAMERAS = 4;
    private static final int CLIPS = 8;
    private static final int FRAMES_PER_CLIP = 4;
    private static final int PERIOD_MS = 200;
    private static final List<String> WALK = List.of("enter", "exit", "in", "out", "enter", "exit", "end");

    private final long startMs =
            System.currentTimeMillis() / 1000 * 1000 - Duration.ofMinutes(10).toMillis();

    @TempDir
    Path folder;

    @Test
    void resultsAndEventsAfterCrashesAndRescalesAreThoseOfAnUndisturbedRun() throws Exception {
        String input = LOCAL.newTopic("cameras", CAMERAS, Map.of());
        TestJob shaken = job(input)
                .with(
                        "kafka.format=video",
                        "flink.execution.checkpointing.interval=50ms",
                        "flink.execution.checkpointing.dir="
                                + folder.resolve("checkpoints").toUri());
        TestJob next = shaken;
        int sent = 0;
        for (int parallelism : new int[] {2, 3}) {
            int before = sent;
            sent = send(input, sent, 3);
            JobClient running =
                    next.with("flink.parallelism.default=" + parallelism).start();
            LOCAL.await(shaken.output(), before * CAMERAS * FRAMES_PER_CLIP + 1);
            next = shaken.with("flink.execution.state-recovery.path=" + crash(running));
        }
        send(input, sent, CLIPS - sent);
        // Here silence ends the tracks, and in the undisturbed run the end of a backfill does.
        next.with("flink.parallelism.default=1", "track.idle-timeout=300ms").start();

        TestJob calm = job(input).with("kafka.format=video", "kafka.bounded-mode=latest-offset");
        calm.start().getJobExecutionResult().get();

        Map<String, List<String>> results = byCamera(calm.output(), CAMERAS * CLIPS * FRAMES_PER_CLIP);
        Map<String, List<String>> events = byCamera(calm.output() + ".events", CAMERAS * WALK.size());
        assertThat(results.values()).hasSize(CAMERAS).allSatisfy(own -> assertThat(own)
                .hasSize(CLIPS * FRAMES_PER_CLIP)
                .allMatch(result -> result.contains("\"trackId\":1}")));
        assertThat(byCamera(shaken.output(), CAMERAS * CLIPS * FRAMES_PER_CLIP)).isEqualTo(results);
        assertThat(byCamera(shaken.output() + ".events", CAMERAS * WALK.size())).isEqualTo(events);
        assertThat(LOCAL.await(calm.output() + ".events", CAMERAS * WALK.size()))
                .filteredOn(event -> Records.key(event).equals("cam-0"))
                .map(TrackingJobIT::what)
                .isEqualTo(WALK);
    }

    @Test
    void badRecordsLeaveTheTracksAloneAndSilenceEndsThem() throws Exception {
        String input = LOCAL.newTopic("frames", 1, Map.of());
        String events = LOCAL.newTopic("events", 1, Map.of());
        TestJob job = job(input).with("kafka.events=" + events, "track.idle-timeout=300ms");
        byte[] camera = {0, 0, 0, 7};
        for (int frame : new int[] {1, 2, 0, 3}) {
            LOCAL.send(new ProducerRecord<>(input, 0, startMs + (long) frame * PERIOD_MS, camera, png(frame)));
        }
        LOCAL.send(input, null, png(0));
        LOCAL.send(new ProducerRecord<>(input, camera, new byte[] {1, 2, 3}));
        job.start();

        assertThat(LOCAL.await(job.output(), 4))
                .map(result ->
                        Records.json(result.value()).at("/detections/0/trackId").asText("none"))
                .containsExactly("1", "1", "none", "1");
        assertThat(LOCAL.await(job.deadLetters(), 2))
                .map(dead -> Records.headers(dead.headers()).get("millrace.error.kind") + " " + dead.value().length)
                .containsExactlyInAnyOrder("bad-sequence " + png(0).length, "unsupported-format 3");
        List<ConsumerRecord<byte[], byte[]>> happened = LOCAL.await(events, 3);
        assertThat(happened).map(TrackingJobIT::what).containsExactly("enter", "exit", "end");
        assertThat(happened.get(1).key()).isEqualTo(camera);
        assertThat(happened.get(1).timestamp()).isEqualTo(startMs + 3 * PERIOD_MS);
        assertThat(Records.json(happened.get(1).value()).path("camera").asText())
                .isEqualTo("0x00000007");
    }

    @Test
    void keysThatCannotWorkAreRefusedBeforeTheJobStarts() {
        TestJob plain = TestJob.of(LOCAL, "detect", "builtin:shapes");
        Map.of(
                        "kafka.events=events",
                        "needs tracking",
                        "track.max-gap=5s",
                        "needs tracking",
                        "track.enabled=true kafka.events=" + plain.input(),
                        "is also an input",
                        "track.enabled=true kafka.format=video video.fps=0.5",
                        "track.max-gap",
                        "zones.bow=[[0,0],[9,9],[9,0],[0,9]]",
                        "crosses itself",
                        "track.enabled=true task=anomaly",
                        "does not apply")
                .forEach((pairs, message) -> assertThatThrownBy(
                                () -> plain.with(pairs.split(" ")).job())
                        .hasMessageContaining(message));
    }

    /** Sends every camera's next clips, and returns how many each has then had. */
    private int send(String input, int first, int count) throws IOException {
        for (int clip = first; clip < first + count; clip++) {
            byte[] video = clip(clip);
            long timeMs = startMs + (long) clip * FRAMES_PER_CLIP * PERIOD_MS;
            for (int camera = 0; camera < CAMERAS; camera++) {
                LOCAL.send(new ProducerRecord<>(input, camera, timeMs, ("cam-" + camera).getBytes(UTF_8), video));
            }
        }
        return first + count;
    }

    /** Ends a job with no savepoint, and gives the latest checkpoint that it completed. */
    private static String crash(JobClient running) throws Exception {
        running.cancel().get();
        Waiting.until("the job has ended", () -> running.getJobStatus().get().isGloballyTerminalState());
        CheckpointStatsSnapshot checkpoints = LOCAL.flink()
                .miniCluster()
                .getArchivedExecutionGraph(running.getJobID())
                .get()
                .getCheckpointStatsSnapshot();
        CompletedCheckpointStats latest = checkpoints.getHistory().getLatestCompletedCheckpoint();
        return latest.getExternalPath();
    }

    private TestJob job(String input) {
        return TestJob.of(LOCAL, "detect", "builtin:shapes")
                .withTopics(input, LOCAL.newTopic("out"), LOCAL.newTopic("dead"))
                .with(
                        "track.anchor=centre",
                        "lines.gate=[[200,240],[200,0]]",
                        "zones.mat=[[0,0],[130,0],[130,240],[0,240]]");
    }

    private byte[] clip(int number) throws IOException {
        Path file = folder.resolve(number + ".mp4");
        try (VideoWriter writer = new VideoWriter(file, FRAMES_PER_CLIP)) {
            for (int i = 0; i < FRAMES_PER_CLIP; i++) {
                writer.write(Picture.decode(png(number * FRAMES_PER_CLIP + i), Limits.DEFAULT), (long) i * PERIOD_MS);
            }
        }
        return Files.readAllBytes(file);
    }

    private static byte[] png(int frame) {
        int centreX = 50 + 14 * Math.min(frame, CLIPS * FRAMES_PER_CLIP - frame);
        return Pictures.png(320, 240, (x, y) -> Math.hypot(x - centreX, y - 120) < 32 ? 0xff0000 : 0x808080);
    }

    private static String what(ConsumerRecord<byte[], byte[]> event) {
        JsonNode json = Records.json(event.value());
        return json.path(json.has("direction") ? "direction" : "type").asText();
    }

    private static Map<String, List<String>> byCamera(String topic, int count) {
        return LOCAL.await(topic, count).stream()
                .collect(Collectors.groupingBy(
                        Records::key,
                        TreeMap::new,
                        Collectors.mapping(
                                record -> new String(record.value(), UTF_8), Collectors.toCollection(ArrayList::new))));
    }
}
