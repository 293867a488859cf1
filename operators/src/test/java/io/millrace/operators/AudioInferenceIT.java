package io.millrace.operators;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.FailureKind;
import io.millrace.engine.Model;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.task.audio.AudioTask;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.TinyVocoder;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AudioInferenceIT {
    @RegisterExtension
    static final MiniClusterExtension CLUSTER = LoopbackCluster.extension();

    /** A folder for each release, with a model and a savepoint as that release wrote them. They never change. */
    private static final Path RELEASES = Path.of("src/test/resources/audio-savepoints");

    private static final AudioTask TASK = AudioTask.builder().build();
    private static final AtomicInteger PROBES = new AtomicInteger();
    private static final int PROBES_IN_OUTAGE = 200;
    private static final int CALLS = 5;
    private static final int STEPS = 6;
    private static final int STEPS_BEFORE_SAVEPOINT = 3;

    @TempDir
    Path folder;

    /** Savepoints name this class. */
    public record Latents(String call, long seq, byte[] npy, boolean last) {
        static Latents of(long call, int step) {
            return new Latents(
                    "call-" + call, step, TinyVocoder.npy(TinyVocoder.utterance(call, STEPS)[step]), step == STEPS - 1);
        }

        AudioChunk chunk() {
            return AudioChunk.of(npy).withUtterance("first").withSeq(seq).withEnd(last ? End.COMPLETE : null);
        }
    }

    /** To add a release's savepoint, run this with {@code -Dmillrace.release=VERSION}. */
    @ParameterizedTest
    @ValueSource(strings = {"hashmap", "rocksdb"})
    void theSavepointsOfThisAndEveryEarlierReleaseGoOnAtAnotherParallelism(String backend) throws Exception {
        String release = System.getProperty("millrace.release");
        save(TinyVocoder.write(1, folder.resolve("model.onnx")), folder, backend);
        if (release != null && !Files.exists(RELEASES.resolve(release))) {
            Files.createDirectories(RELEASES.resolve(release).resolve("savepoint"));
            for (String file : List.of("model.onnx", "savepoint/_metadata")) {
                Files.copy(folder.resolve(file), RELEASES.resolve(release).resolve(file));
            }
        }
        for (Path saved : StoredSavepoints.after(folder, RELEASES)) {
            Map<String, List<SoundPiece>> pieces = piecesByCall(resume(saved, saved.resolve("model.onnx"), backend));
            for (int call = 0; call < CALLS; call++) {
                float[] whole = TinyVocoder.sound(1, TinyVocoder.utterance(call, STEPS));
                int heard = 2 * (STEPS_BEFORE_SAVEPOINT - 1);
                assertThat(pieces.get("call-" + call).get(0).firstSample()).isEqualTo(heard);
                assertThat(joined(pieces.get("call-" + call)))
                        .containsExactly(Arrays.copyOfRange(whole, heard, whole.length));
            }
        }
    }

    @Test
    void stateFromAnotherModelIsNeverDecoded() throws Exception {
        save(TinyVocoder.write(1, folder.resolve("model.onnx")), folder, "hashmap");
        Path other = TinyVocoder.write(2, folder.resolve("other.onnx"));
        for (Path saved : StoredSavepoints.after(folder, RELEASES)) {
            List<Prediction<Latents, SoundPiece>> results = resume(saved, other, "hashmap");

            assertThat(results.stream().filter(p -> p.failed() && p.failure().kind() == FailureKind.MODEL_CHANGED))
                    .hasSize(CALLS);
            assertThat(results.stream().filter(p -> !p.failed()).map(Prediction::answer))
                    .hasSize(CALLS)
                    .allMatch(piece -> piece.end() == End.ERROR && piece.samples().length == 0);
        }
    }

    @Test
    void anUtteranceFinishesOnTheVersionThatItBeganWith() throws Exception {
        Path versions = Files.createDirectory(folder.resolve("versions"));
        Path saved = Files.createDirectory(folder.resolve("saved"));
        Model.read(TinyVocoder.write(1, folder.resolve("1.onnx"))).save(versions.resolve("1.millrace"));
        save(versions, saved, "hashmap");
        Model.read(TinyVocoder.write(2, folder.resolve("2.onnx"))).save(versions.resolve("2.millrace"));

        Map<String, List<SoundPiece>> pieces = piecesByCall(resume(saved, versions, "hashmap"));

        assertThat(TinyVocoder.sound(1, TinyVocoder.utterance(0, STEPS))).endsWith(joined(pieces.get("call-0")));
        assertThat(joined(pieces.get("call-" + CALLS)))
                .containsExactly(TinyVocoder.sound(2, TinyVocoder.utterance(CALLS, STEPS)));
    }

    @Test
    void aModelThatCannotStreamIsWarnedOfByItsNode() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = graph.input(TensorSpec.of("x", DataType.FLOAT32, 1, -1));
        String mean = graph.scope("loudness").add("ReduceMean", x);
        graph.output(graph.add("Sub", x, mean), TensorSpec.unknown("y"));
        Path model = Models.write(graph.build(), TinyVocoder.METADATA, folder.resolve("held.onnx"));
        List<String> warnings = new ArrayList<>();

        AudioInference.of(model.toString(), TASK)
                .withWarnings(warnings::add)
                .applyTo(environment(1, Map.of()).fromData(Latents.of(0, 0)), Latents::call, Latents::chunk);

        assertThat(warnings).singleElement().asString().contains("cannot stream", "ReduceMean node 'loudness");
    }

    @Test
    void aBacklogOfOneStreamMakesNoOtherLookIdle() throws Exception {
        int backlog = 600;
        DataStream<Latents> latents = environment(2, Map.of())
                .fromSequence(0, backlog + STEPS - 1)
                .setParallelism(1)
                .flatMap(
                        (Long i, Collector<Latents> out) -> {
                            if (i > 0 && i <= backlog) {
                                out.collect(new Latents("busy", i - 1, TinyVocoder.npy(new float[2000]), false));
                            } else {
                                IntStream.range(0, CALLS)
                                        .forEach(call -> out.collect(Latents.of(call, (int) Math.max(0, i - backlog))));
                            }
                        },
                        TypeInformation.of(Latents.class))
                .setParallelism(1);
        var sound = AudioInference.of(
                        TinyVocoder.write(1, folder.resolve("model.onnx")).toString(), TASK)
                .withIdleTimeout(Duration.ofMillis(500))
                .applyTo(latents, Latents::call, slow -> {
                    LockSupport.parkNanos(4_000_000);
                    return slow.chunk();
                })
                .filter(p -> p.failed() || p.answer().end() != null);

        assertThat(sound.executeAndCollect(100))
                .hasSize(CALLS + 1)
                .allMatch(p -> !p.failed() && p.answer().end() == End.COMPLETE);
    }

    @Test
    void noUtteranceIsIdleUntilTheProbeSucceeds() throws Exception {
        PROBES.set(0);
        var sound = AudioInference.of(
                        TinyVocoder.write(1, folder.resolve("model.onnx")).toString(), TASK)
                .withIdleTimeout(Duration.ofMillis(100))
                .withInputProbe(() -> {
                    if (PROBES.incrementAndGet() < PROBES_IN_OUTAGE) {
                        throw new IOException("the broker is away");
                    }
                    return true;
                })
                .applyTo(oneChunkAndThenSilence(), Latents::call, Latents::chunk)
                .filter(p -> p.answer().end() == End.IDLE)
                .map(idle -> PROBES.get());

        assertThat(sound.executeAndCollect(1).get(0)).isGreaterThan(PROBES_IN_OUTAGE);
    }

    @Test
    void anIdleEndHasTheTimestampOfTheLatestChunkOrElseOneThatIsNotLate() throws Exception {
        DataStream<Latents> latents = oneChunkAndThenSilence()
                .flatMap(
                        (Latents first, Collector<Latents> out) -> {
                            out.collect(first);
                            out.collect(Latents.of(1, 0));
                        },
                        TypeInformation.of(Latents.class))
                .setParallelism(1)
                .assignTimestampsAndWatermarks(WatermarkStrategy.<Latents>forBoundedOutOfOrderness(
                                Duration.ofMillis(500))
                        .withTimestampAssigner((chunk, none) -> chunk.call().equals("call-0") ? 1000 : 2000));
        var sound = AudioInference.of(
                        TinyVocoder.write(1, folder.resolve("model.onnx")).toString(), TASK)
                .withIdleTimeout(Duration.ofMillis(500))
                .applyTo(latents, Latents::call, Latents::chunk)
                .process(new ProcessFunction<Prediction<Latents, SoundPiece>, String>() {
                    @Override
                    public void processElement(
                            Prediction<Latents, SoundPiece> p, Context context, Collector<String> out) {
                        out.collect(p.record().call() + " " + p.answer().end() + " " + context.timestamp());
                    }
                });

        assertThat(sound.executeAndCollect(2)).containsExactlyInAnyOrder("call-0 IDLE 1500", "call-1 IDLE 2000");
    }

    @Test
    void theTailsAtTheEndOfABoundedInputReachAnEventTimeWindow() throws Exception {
        DataStream<Latents> latents = environment(2, Map.of())
                .fromData(Latents.of(0, 0), Latents.of(0, 1), Latents.of(0, 2))
                .setParallelism(1)
                .assignTimestampsAndWatermarks(WatermarkStrategy.<Latents>forMonotonousTimestamps()
                        .withTimestampAssigner((chunk, none) -> 1000 + chunk.seq()));
        var samples = decoded(TinyVocoder.write(1, folder.resolve("model.onnx")), latents)
                .map(p -> p.answer().samples().length)
                .windowAll(TumblingEventTimeWindows.of(Duration.ofSeconds(1)))
                .reduce(Integer::sum);

        assertThat(samples.executeAndCollect(10)).containsExactly(6);
    }

    private static DataStream<Latents> oneChunkAndThenSilence() {
        DataGeneratorSource<Long> ticks =
                new DataGeneratorSource<>(i -> i, Long.MAX_VALUE, RateLimiterStrategy.perSecond(5), Types.LONG);
        return environment(2, Map.of("pipeline.auto-watermark-interval", "10ms"))
                .fromSource(ticks, WatermarkStrategy.noWatermarks(), "ticks")
                .setParallelism(1)
                .filter(i -> i == 0)
                .setParallelism(1)
                .map(i -> Latents.of(0, 0))
                .setParallelism(1);
    }

    private static void save(Path model, Path saved, String backend) throws Exception {
        DataStream<Latents> latents = environment(2, Map.of("state.backend.type", backend))
                .fromSequence(0, Integer.MAX_VALUE)
                .setParallelism(1)
                .uid("source before the savepoint")
                .flatMap(
                        (Long step, Collector<Latents> out) -> {
                            LockSupport.parkNanos(5_000_000);
                            for (int call = 0; call < CALLS && step < STEPS_BEFORE_SAVEPOINT; call++) {
                                out.collect(Latents.of(call, step.intValue()));
                            }
                        },
                        TypeInformation.of(Latents.class))
                .setParallelism(1);
        var sound = decoded(model, latents);
        try (var results = sound.collectAsync()) {
            var job = sound.getExecutionEnvironment().executeAsync();
            for (int left = CALLS * (STEPS_BEFORE_SAVEPOINT - 1); left > 0; left--) {
                results.next();
            }
            String savepoint = job.triggerSavepoint(saved.toUri().toString(), SavepointFormatType.CANONICAL)
                    .get();
            Files.move(Path.of(URI.create(savepoint)), saved.resolve("savepoint"));
        }
    }

    /** Sends the saved calls' chunks again from the one before the savepoint, and all of one new call. */
    private static List<Prediction<Latents, SoundPiece>> resume(Path saved, Path model, String backend)
            throws Exception {
        List<Latents> rest = new ArrayList<>();
        int calls = Files.isDirectory(model) ? CALLS + 1 : CALLS;
        for (int step = 0; step < STEPS; step++) {
            for (int call = step < STEPS_BEFORE_SAVEPOINT - 1 ? CALLS : 0; call < calls; call++) {
                rest.add(Latents.of(call, step));
            }
        }
        StreamExecutionEnvironment env = environment(
                3,
                Map.of(
                        "state.backend.type",
                        backend,
                        "execution.state-recovery.path",
                        saved.resolve("savepoint").toAbsolutePath().toUri().toString(),
                        "execution.state-recovery.ignore-unclaimed-state",
                        "true"));
        return decoded(model, env.fromData(rest).setParallelism(1)).executeAndCollect(1000);
    }

    private static DataStream<Prediction<Latents, SoundPiece>> decoded(Path model, DataStream<Latents> latents) {
        ModelSettings batched = ModelSettings.of(model.toString()).withOptions(EngineOptions.DEFAULT.withBatchSize(4));
        return AudioInference.of(batched, TASK)
                .applyTo(latents, Latents::call, Latents::chunk)
                .uid("audio");
    }

    private static StreamExecutionEnvironment environment(int parallelism, Map<String, String> options) {
        Configuration configuration = Configuration.fromMap(options);
        configuration.setString("pipeline.generic-types", "false");
        return StreamExecutionEnvironment.getExecutionEnvironment(configuration).setParallelism(parallelism);
    }

    private static Map<String, List<SoundPiece>> piecesByCall(List<Prediction<Latents, SoundPiece>> results) {
        assertThat(results).noneMatch(Prediction::failed);
        return results.stream()
                .collect(Collectors.groupingBy(
                        p -> p.record().call(), Collectors.mapping(Prediction::answer, Collectors.toList())));
    }

    private static float[] joined(List<SoundPiece> pieces) {
        return Tensor.concat(
                        0,
                        pieces.stream()
                                .map(piece -> Tensor.of(piece.samples(), piece.samples().length))
                                .toList())
                .floats();
    }
}
