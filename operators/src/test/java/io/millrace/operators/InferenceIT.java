package io.millrace.operators;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.FailureKind;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.RecordException;
import io.millrace.engine.task.Task;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.task.TensorTask;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Npy;
import io.millrace.engine.tensor.Npz;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.tensor.Tensors;
import io.millrace.engine.testing.Models;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class InferenceIT {
    @RegisterExtension
    static final MiniClusterExtension CLUSTER = LoopbackCluster.extension();

    private static final Set<Engine> ENGINES = ConcurrentHashMap.newKeySet();
    private static final AtomicBoolean FAIL_ONCE = new AtomicBoolean();

    @TempDir
    Path folder;

    private String doubling;

    public record Reading(long id, byte[] npy) {
        static Reading of(long id) {
            return new Reading(id, Npy.write(Tensor.of(new float[] {(float) id}, 1, 1)));
        }
    }

    /** The tensor task, noting every engine that a subtask is given. */
    record Watched() implements Task<Tensors> {
        @Override
        public Class<Tensors> answerType() {
            return Tensors.class;
        }

        @Override
        public Handler<Tensors> open(TaskContext context) {
            ENGINES.add(context.load(context.model()));
            return new TensorTask().open(context);
        }
    }

    @BeforeEach
    void writeModel() {
        doubling =
                Models.write(Models.scaling(2), folder.resolve("a model.onnx")).toString();
    }

    @Test
    void loadsOncePerSlot() throws Exception {
        assertThat(run(Inference.of(doubling, new Watched()).applyTo(readings(4, 40), Reading::npy)))
                .hasSize(40)
                .allSatisfy(p -> assertThat(p.answer().get("y").floats())
                        .containsExactly(2f * p.record().id()));
        assertLoadedAndFreed(4);
    }

    @Test
    void twoOperatorsInOneSlotShareOneLoad() throws Exception {
        Inference<Tensors> inference = Inference.of(doubling, new Watched());
        var once = inference.applyTo(readings(1, 5), Reading::npy);
        var twice = inference.applyTo(once, p -> Npz.write(p.answer().byName())).disableChaining();

        assertThat(run(twice)).extracting(p -> p.answer().get("y").floats()[0]).containsExactly(4f, 8f, 12f, 16f, 20f);
        assertLoadedAndFreed(1);
    }

    @Test
    void taskManagerScopeLoadsOnce() throws Exception {
        ModelSettings shared = ModelSettings.of(doubling).withScope(Scope.TASK_MANAGER);
        DataStream<Reading> endless = readings(4, Integer.MAX_VALUE);
        var predictions = Inference.of(shared, new Watched()).applyTo(endless, Reading::npy);
        ENGINES.clear();
        Set<Long> quarters = new HashSet<>();
        try (var results = predictions.executeAndCollect()) {
            while (quarters.size() < 4) {
                quarters.add((results.next().record().id() + 1000) / (Integer.MAX_VALUE / 4));
            }
        }
        assertLoadedAndFreed(1);
    }

    @Test
    void aFailoverLeavesNothingOpen() throws Exception {
        FAIL_ONCE.set(true);
        var predictions = Inference.of(doubling, new Watched()).applyTo(readings(1, 10), Reading::npy);

        assertThat(run(predictions.filter(p -> {
                    if (p.record().id() == 5 && FAIL_ONCE.getAndSet(false)) {
                        throw new IllegalStateException("a forced failover");
                    }
                    return true;
                })))
                .extracting(p -> p.record().id())
                .contains(10L);
        assertLoadedAndFreed(2);
    }

    @Test
    void badRecordsGoToTheSideOutput() throws Exception {
        var predictions = Inference.of(doubling, new TensorTask())
                .applyTo(readings(1, 5), reading -> switch ((int) reading.id()) {
                    case 1 -> null;
                    case 2 -> new byte[] {1, 2, 3};
                    case 3 -> Npy.write(Tensor.zeros(DataType.FLOAT32, 2, 2));
                    case 4 -> throw new RecordException(FailureKind.CORRUPT, "not base64");
                    default -> reading.npy();
                });
        Split<Reading, Tensors> split = Split.of(predictions);
        var answers = split.answers().map(p -> "answer " + p.record().id());

        assertThat(run(answers.union(
                        split.failures().map(p -> p.failure().kind().label()))))
                .containsExactlyInAnyOrder("empty", "unsupported-format", "bad-shape", "corrupt", "answer 5");
    }

    @Test
    void readsAModelFromAFlinkFileSystem() throws Exception {
        assertThat(run(Inference.of("file:" + doubling, new TensorTask())
                        .applyTo(readings(1, 1), Reading::npy)
                        .map(p -> p.answer().get("y"))))
                .containsExactly(Tensor.of(new float[] {2}, 1, 1));
    }

    @Test
    void refusesAMissingModelBeforeSubmission() {
        assertThatThrownBy(() -> Inference.of(doubling + "x", new TensorTask()).applyTo(readings(1, 1), Reading::npy))
                .isInstanceOf(ModelException.class)
                .hasMessageEndingWith("a model.onnxx: no such file or folder");
    }

    @Test
    void batchesKeepOrderTimestampsAndWatermarks() throws Exception {
        ModelSettings batched = ModelSettings.of(doubling)
                .withOptions(EngineOptions.DEFAULT.withBatchSize(4))
                .withBatchWait(Duration.ofHours(1));
        DataStream<Reading> stamped = readings(1, 10)
                .assignTimestampsAndWatermarks(WatermarkStrategy.<Reading>forGenerator(context -> new EveryRecord())
                        .withTimestampAssigner((reading, before) -> reading.id()));
        var seen = Inference.of(batched, new TensorTask())
                .applyTo(stamped, reading -> reading.id() == 2 ? null : reading.npy())
                .process(new Describe());

        assertThat(run(seen))
                .containsExactlyElementsOf(LongStream.rangeClosed(1, 10)
                        .mapToObj(id -> (id == 2 ? "failed" : 2f * id) + " at " + id + " after " + (id - 1))
                        .toList());
    }

    @Test
    void aBatchThatDoesNotFillLeavesAfterTheWait() throws Exception {
        ModelSettings batched = ModelSettings.of(doubling).withOptions(EngineOptions.DEFAULT.withBatchSize(64));
        DataStream<Reading> one = readings(1, Long.MAX_VALUE).filter(reading -> reading.id() == 1);

        assertThat(Inference.of(batched, new TensorTask())
                        .applyTo(one, Reading::npy)
                        .executeAndCollect(1))
                .hasSize(1);
    }

    @Test
    void aSlowRecordTimesOutAndTheNextIsServed() throws Exception {
        ModelSettings limited = ModelSettings.of(Models.write(Models.counting(), folder.resolve("count.onnx"))
                        .toString())
                .withOptions(EngineOptions.DEFAULT.withTimeout(Duration.ofSeconds(2)));
        var predictions = Inference.of(limited, new TensorTask())
                .applyTo(
                        readings(1, 2),
                        reading -> Npy.write(Tensor.of(new long[] {reading.id() == 1 ? Long.MAX_VALUE : 3})));

        assertThat(run(predictions))
                .extracting(p -> p.failed()
                        ? p.failure().kind()
                        : (Object) p.answer().get("y").getLong(0))
                .containsExactly(FailureKind.TIMEOUT, 3L);
    }

    @Test
    void cancellingInMidInferenceFreesTheEngine() throws Exception {
        String counting =
                Models.write(Models.counting(), folder.resolve("count.onnx")).toString();
        DataStream<Reading> readings = readings(1, 1);
        FAIL_ONCE.set(false);
        Inference.of(
                        ModelSettings.of(counting).withOptions(EngineOptions.DEFAULT.withTimeout(Duration.ofHours(1))),
                        new Watched())
                .applyTo(readings, reading -> {
                    FAIL_ONCE.set(true);
                    return Npy.write(Tensor.of(new long[] {Long.MAX_VALUE}));
                })
                .sinkTo(new DiscardingSink<>());
        ENGINES.clear();
        JobClient job = readings.getExecutionEnvironment().executeAsync();
        await(FAIL_ONCE::get);
        job.cancel().get();

        assertLoadedAndFreed(1);
    }

    @Test
    void followsAFolderOfVersionsPastABrokenOneAndBack() throws Exception {
        Path versions = folder.resolve("versions");
        Model first = Models.of(Models.scaling(1));
        Model third = Models.of(Models.scaling(3));
        first.save(versions.resolve("1.millrace"));
        ModelSettings watched = ModelSettings.of(versions.toString()).withRefresh(Duration.ofMillis(20));
        var predictions = Inference.of(watched, new Watched())
                .applyTo(readings(1, Long.MAX_VALUE), reading -> Reading.of(1).npy());
        ENGINES.clear();

        try (var results = predictions.executeAndCollect()) {
            awaitModel(results, first, 1);
            Files.write(
                    versions.resolve("20.millrace"),
                    Arrays.copyOf(Files.readAllBytes(versions.resolve("1.millrace")), 99));
            third.save(versions.resolve("3.millrace"));
            awaitModel(results, third, 3);
            Files.delete(versions.resolve("3.millrace"));
            awaitModel(results, first, 1);
        }
        assertLoadedAndFreed(3);
    }

    private static void awaitModel(CloseableIterator<Prediction<Reading, Tensors>> results, Model model, float factor) {
        Instant deadline = Instant.now().plusSeconds(120);
        Prediction<Reading, Tensors> prediction;
        do {
            prediction = results.next();
            assertThat(prediction.failure()).isNull();
            assertThat(Instant.now()).isBefore(deadline);
        } while (!prediction.model().equals(model.id()));
        assertThat(prediction.answer().get("y").floats()).containsExactly(factor);
    }

    private static DataStream<Reading> readings(int parallelism, long count) {
        Configuration config = new Configuration()
                .set(PipelineOptions.GENERIC_TYPES, false)
                .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
                .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY, Duration.ZERO);
        return StreamExecutionEnvironment.getExecutionEnvironment(config)
                .setParallelism(parallelism)
                .fromSequence(1, count)
                .map(Reading::of);
    }

    /** Runs the job to its end. The client's own trial load is not counted. */
    private static <T> List<T> run(DataStream<T> stream) throws Exception {
        ENGINES.clear();
        stream.getExecutionEnvironment().enableCheckpointing(100);
        return stream.executeAndCollect(1000);
    }

    private static void assertLoadedAndFreed(int loads) throws InterruptedException {
        assertThat(ENGINES).hasSize(loads);
        await(() -> ENGINES.stream().allMatch(InferenceIT::isClosed));
    }

    private static boolean isClosed(Engine engine) {
        TensorSpec input = engine.inputs().get(0);
        try {
            engine.run(Map.of(
                    "x",
                    Tensor.zeros(
                            input.type(),
                            Arrays.stream(input.shape()).map(Math::abs).toArray())));
            return false;
        } catch (CancellationException closed) {
            return true;
        }
    }

    private static void await(BooleanSupplier condition) throws InterruptedException {
        for (Instant deadline = Instant.now().plusSeconds(120); !condition.getAsBoolean(); Thread.sleep(20)) {
            assertThat(Instant.now()).isBefore(deadline);
        }
    }

    private static final class EveryRecord implements WatermarkGenerator<Reading> {
        @Override
        public void onEvent(Reading reading, long timestamp, WatermarkOutput output) {
            output.emitWatermark(new Watermark(timestamp));
        }

        @Override
        public void onPeriodicEmit(WatermarkOutput output) {}
    }

    private static final class Describe extends ProcessFunction<Prediction<Reading, Tensors>, String> {
        private static final long serialVersionUID = 1L;

        @Override
        public void processElement(Prediction<Reading, Tensors> p, Context context, Collector<String> out) {
            out.collect((p.failed() ? "failed" : p.answer().get("y").floats()[0]) + " at " + context.timestamp()
                    + " after " + Math.max(0, context.timerService().currentWatermark()));
        }
    }
}
