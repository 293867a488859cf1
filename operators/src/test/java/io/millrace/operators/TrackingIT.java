package io.millrace.operators;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.millrace.engine.Failure;
import io.millrace.engine.FailureKind;
import io.millrace.engine.image.Box;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detections;
import io.millrace.engine.track.Line;
import io.millrace.engine.track.TrackEvent;
import io.millrace.engine.track.TrackOptions;
import io.millrace.engine.track.TrackedObject;
import io.millrace.engine.track.Zone;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.testutils.CommonTestUtils;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.test.junit5.InjectMiniCluster;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrackingIT {
    @RegisterExtension
    static final MiniClusterExtension CLUSTER = LoopbackCluster.extension();

    /** A savepoint for each version of the stored form, with open tracks. They never change. */
    private static final Path STORED = Path.of("src/test/resources/track-savepoints");

    private static final Line GATE = Line.of("gate", 195, 400, 195, 200);
    private static final Zone MAT = Zone.of("mat", 105, 200, 255, 200, 255, 400, 105, 400);
    private static final Zone ROOM = Zone.of("room", 50, 200, 900, 200, 900, 400, 50, 400);
    private static final int CAMERAS = 5;
    private static final int STEPS_BEFORE_SAVEPOINT = 12;
    private static final int PROBES_IN_OUTAGE = 200;
    private static final AtomicInteger LATE = new AtomicInteger();
    private static final AtomicInteger PROBES = new AtomicInteger();

    @TempDir
    Path folder;

    /** One person, who walks right from x = 100 at 10 pixels and 200 ms a step. */
    public record Shot(String camera, int step) {
        long timestampMs() {
            return 200L * step;
        }

        Prediction<Shot, Detections> found() {
            Detection person = new Detection("person", 0, 0.9, Box.around(100 + 10 * step, 250, 40, 100));
            return step < 0
                    ? new Prediction<>(this, "model", null, new Failure(FailureKind.CORRUPT, "damaged"))
                    : new Prediction<>(this, "model", new Detections(1000, 600, List.of(person)), null);
        }
    }

    /**
     * At the savepoint each person is in both zones, and has just got past the line. After it the room is gone. To add a
     * version's savepoint, run this with {@code -Dmillrace.release=NAME}.
     */
    @ParameterizedTest
    @ValueSource(strings = {"hashmap", "rocksdb"})
    void openTracksOfThisAndEveryEarlierVersionGoOnAtAnotherParallelismAndWithOtherZones(String backend)
            throws Exception {
        Path fresh = save(backend);
        String release = System.getProperty("millrace.release");
        if (release != null && !Files.exists(STORED.resolve(release))) {
            Files.copy(
                    fresh.resolve("_metadata"),
                    Files.createDirectories(STORED.resolve(release)).resolve("_metadata"));
        }
        for (Path savepoint : StoredSavepoints.after(fresh, STORED)) {
            StreamExecutionEnvironment env = environment(
                    3,
                    Map.of(
                            "state.backend.type",
                            backend,
                            "execution.state-recovery.path",
                            savepoint.toAbsolutePath().toUri().toString(),
                            "execution.state-recovery.ignore-unclaimed-state",
                            "true"));
            // One camera has no more frames, so only its stored state can say what it is owed.
            List<Shot> rest = IntStream.range(STEPS_BEFORE_SAVEPOINT, 25)
                    .boxed()
                    .flatMap(step -> IntStream.range(1, CAMERAS).mapToObj(camera -> new Shot("cam-" + camera, step)))
                    .toList();
            List<TrackEvent> events = track(
                            env.fromData(rest).setParallelism(1),
                            Tracking.of(
                                    TrackOptions.builder().line(GATE).zone(MAT).build()))
                    .events()
                    .executeAndCollect(100);

            assertThat(events).allMatch(event -> event.trackId() == 1);
            assertThat(of("cam-0", events))
                    .containsExactly(
                            "line gate 2200 null", "exit mat 2200 2000", "exit room 2200 2200", "end null 2200 2200");
            for (int camera = 1; camera < CAMERAS; camera++) {
                assertThat(of("cam-" + camera, events))
                        .containsExactly(
                                "exit room 2200 2200",
                                "line gate 2200 null",
                                "exit mat 3200 3000",
                                "end null 4800 4800");
            }
        }
    }

    @Test
    void aSilentCameraEndsWithItsLastFramesTimeButNotDuringAnOutage() throws Exception {
        PROBES.set(0);
        Tracking tracking = Tracking.of(TrackOptions.builder()
                        .zone(ROOM)
                        .idleTimeout(Duration.ofMillis(100))
                        .build())
                .withInputProbe(() -> {
                    if (PROBES.incrementAndGet() < PROBES_IN_OUTAGE) {
                        throw new IOException("the broker is away");
                    }
                    return true;
                });
        List<String> events = track(stepsAndThenSilence(environment(2, Map.of()), 1), tracking)
                .events()
                .map(event -> describe(event) + (PROBES.get() < PROBES_IN_OUTAGE ? " in the outage" : ""))
                .executeAndCollect(3);

        assertThat(events).endsWith("exit room 2200 2200", "end null 2200 2200");
    }

    @Test
    void lateFramesFailuresAndRecordsWithNoCameraLeaveTheTracksAlone() throws Exception {
        List<Shot> shots = List.of(
                new Shot("a", 1),
                new Shot("a", 2),
                new Shot("a", 0),
                new Shot("a", -1),
                new Shot(null, 9),
                new Shot("a", 3));
        Tracking tracking = Tracking.of(TrackOptions.builder().build());

        assertThat(track(environment(2, Map.of()).fromData(shots).setParallelism(1), tracking)
                        .frames()
                        .executeAndCollect(10))
                .extracting(TrackedFrame::timestampMs, TrackedFrame::late, frame -> only(frame)
                        .trackId())
                .containsExactly(
                        tuple(200L, false, 1L), tuple(400L, false, 1L), tuple(0L, true, null), tuple(600L, false, 1L));
        assertThat(track(environment(2, Map.of()).fromData(shots).setParallelism(1), tracking)
                        .failures()
                        .executeAndCollect(10))
                .extracting(failed -> failed.failure().kind())
                .containsExactlyInAnyOrder(FailureKind.CORRUPT, FailureKind.BAD_SEQUENCE);
    }

    /** The queues are full at each checkpoint, and a camera's next frames come from another subtask after a rescale. */
    @Test
    void framesInFlightInAnUnalignedCheckpointStayInOrderThroughARescale(@InjectMiniCluster MiniCluster cluster)
            throws Exception {
        int steps = 10_000;
        Map<String, String> options = new HashMap<>(Map.of(
                "execution.checkpointing.interval", "100ms",
                "execution.checkpointing.unaligned.enabled", "true",
                "execution.checkpointing.dir", folder.toUri().toString(),
                "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION"));
        LATE.set(0);
        for (int parallelism : new int[] {4, 3}) {
            boolean last = parallelism == 3;
            StreamExecutionEnvironment env = environment(parallelism, options);
            DataStream<Prediction<Shot, Detections>> found = env.fromSequence(0, 4 * steps - 1)
                    .uid("source")
                    .map(
                            i -> new Shot("cam-" + i / steps, (int) (i % steps)).found(),
                            Inference.predictionType(TypeInformation.of(Shot.class), Detections.class));
            Tracking.of(TrackOptions.builder().build())
                    .applyTo(found, Shot::camera, Shot::timestampMs)
                    .frames()
                    .map(frame -> {
                        LockSupport.parkNanos(last ? 0 : 10_000_000);
                        return LATE.addAndGet(frame.late() ? 1 : 0);
                    })
                    .sinkTo(new DiscardingSink<>());
            JobClient job = env.executeAsync();
            if (last) {
                job.getJobExecutionResult().get();
            } else {
                options.put("execution.state-recovery.path", checkpointAndCancel(job, cluster));
            }
        }
        assertThat(LATE).hasValue(0);
    }

    private static String checkpointAndCancel(JobClient job, MiniCluster cluster) throws Exception {
        CommonTestUtils.waitForCheckpoint(job.getJobID(), cluster, 5);
        job.cancel().get();
        CommonTestUtils.waitForJobStatus(job, List.of(JobStatus.CANCELED));
        return CommonTestUtils.getLatestCompletedCheckpointPath(job.getJobID(), cluster)
                .orElseThrow();
    }

    private Path save(String backend) throws Exception {
        StreamExecutionEnvironment env = environment(2, Map.of("state.backend.type", backend));
        Tracks<Shot, Detections> tracks = track(
                stepsAndThenSilence(env, CAMERAS),
                Tracking.of(
                        TrackOptions.builder().line(GATE).zone(MAT).zone(ROOM).build()));
        try (var frames = tracks.frames().collectAsync()) {
            var job = env.executeAsync();
            for (int left = CAMERAS * STEPS_BEFORE_SAVEPOINT; left > 0; left--) {
                frames.next();
            }
            return Path.of(
                    URI.create(job.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
                            .get()));
        }
    }

    private static DataStream<Shot> stepsAndThenSilence(StreamExecutionEnvironment env, int cameras) {
        DataGeneratorSource<Long> ticks =
                new DataGeneratorSource<>(i -> i, Long.MAX_VALUE, RateLimiterStrategy.perSecond(5), Types.LONG);
        return env.fromSource(ticks, WatermarkStrategy.noWatermarks(), "ticks")
                .setParallelism(1)
                .uid("source before the savepoint")
                .flatMap(
                        (Long tick, Collector<Shot> out) -> {
                            for (int i = 0; tick == 0 && i < cameras * STEPS_BEFORE_SAVEPOINT; i++) {
                                out.collect(new Shot("cam-" + i % cameras, i / cameras));
                            }
                        },
                        TypeInformation.of(Shot.class))
                .setParallelism(1);
    }

    private static Tracks<Shot, Detections> track(DataStream<Shot> shots, Tracking tracking) {
        DataStream<Prediction<Shot, Detections>> found = shots.map(
                        Shot::found, Inference.predictionType(shots.getType(), Detections.class))
                .setParallelism(1);
        return tracking.applyTo(found, Shot::camera, Shot::timestampMs);
    }

    private static StreamExecutionEnvironment environment(int parallelism, Map<String, String> options) {
        Configuration configuration = Configuration.fromMap(options);
        configuration.setString("pipeline.generic-types", "false");
        return StreamExecutionEnvironment.getExecutionEnvironment(configuration).setParallelism(parallelism);
    }

    private static TrackedObject only(TrackedFrame<Detections> frame) {
        assertThat(frame.objects()).hasSize(1);
        return frame.objects().get(0);
    }

    private static List<String> of(String camera, List<TrackEvent> events) {
        return events.stream()
                .filter(event -> event.camera().equals(camera))
                .map(TrackingIT::describe)
                .toList();
    }

    private static String describe(TrackEvent event) {
        return event.type().label() + " " + event.name() + " " + event.timestampMs() + " " + event.durationMs();
    }
}
