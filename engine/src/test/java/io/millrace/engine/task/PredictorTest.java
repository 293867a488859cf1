package io.millrace.engine.task;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Npy;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.tensor.Tensors;
import io.millrace.engine.testing.Models;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PredictorTest {
    private static byte[] npy(float... values) {
        return Npy.write(Tensor.of(values, 1, values.length));
    }

    /** {@code y = [10, 20][index]}, which fails at run time for any other index. */
    private static Model lookUp(long offset) {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String index = graph.add(
                "Add", graph.input(TensorSpec.of("index", DataType.INT64)), graph.scalar(DataType.INT64, (double)
                        offset));
        graph.output(graph.add("Gather", graph.floats(10, 20), index), TensorSpec.unknown("y"));
        return Models.of(graph.build());
    }

    private static byte[] index(long value) {
        return Npy.write(Tensor.of(new long[] {value}));
    }

    @Test
    void aBadRecordFailsAloneAmongOthers() {
        try (Predictor<Tensors> predictor = Predictor.open(
                new TensorTask(), lookUp(0), EngineOptions.DEFAULT.withBatchSize(4), new Limits(200, 1, 99, 9))) {
            assertThat(predictor.predictAll(Arrays.asList(index(0), index(5), null, new byte[201], npy(1), index(1))))
                    .extracting(outcome -> outcome.failure() == null
                            ? (Object) outcome.answer().get("y").getLong(0)
                            : outcome.failure().kind())
                    .containsExactly(
                            10L,
                            FailureKind.INFERENCE,
                            FailureKind.EMPTY,
                            FailureKind.TOO_LARGE,
                            FailureKind.BAD_SHAPE,
                            20L);
        }
    }

    @Test
    void takesFloatsOfAnotherWidthButNotIntegersForThem() {
        try (Predictor<Tensors> predictor = Predictor.open(new TensorTask(), Models.of(Models.scaling(2)))) {
            assertThat(predictor
                            .predict(Npy.write(Tensor.of(new double[] {1.5}, 1, 1)))
                            .get("y")
                            .floats())
                    .containsExactly(3);
            assertThatThrownBy(() -> predictor.predict(Npy.write(Tensor.of(new long[] {1}, 1, 1))))
                    .hasMessage("the model takes x float32[1, ?], not int64[1, 1]");
        }
    }

    @Test
    void theTensorLimitHoldsForWidenedInputsAndForOutputs() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = graph.input(TensorSpec.of("x", DataType.INT64, -1));
        graph.output(graph.add("Tile", x, graph.ints(4)), TensorSpec.unknown("y"));

        try (Predictor<Tensors> predictor = Predictor.open(
                new TensorTask(),
                Models.of(graph.build()),
                EngineOptions.DEFAULT,
                Limits.DEFAULT.withMaxTensorBytes(800))) {
            assertThat(predictor
                            .predict(Npy.write(Tensor.zeros(DataType.UINT8, 25)))
                            .get("y")
                            .count())
                    .isEqualTo(100);
            assertThatThrownBy(() -> predictor.predict(Npy.write(Tensor.zeros(DataType.UINT8, 26))))
                    .hasMessageContaining("the outputs have 832 bytes");
            assertThatThrownBy(() -> predictor.predict(Npy.write(Tensor.zeros(DataType.UINT8, 101))))
                    .hasMessageContaining("the arrays have 808 bytes");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"False", "True"})
    void anEmptyArrayWithHugeAxesCannotMakeAHugeOutput(String columnMajor) {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = graph.input(TensorSpec.of("x", DataType.FLOAT32, -1, -1, -1));
        graph.output(graph.add("ReduceSum", x, graph.ints(2)), TensorSpec.unknown("y"));
        String header = "{'descr': '<f8', 'fortran_order': " + columnMajor + ", 'shape': (60000, 60000, 0)}";
        byte[] record = ("\u0093NUMPY\1\0" + (char) header.length() + "\0" + header).getBytes(ISO_8859_1);

        try (Predictor<Tensors> predictor = Predictor.open(new TensorTask(), Models.of(graph.build()))) {
            assertThatThrownBy(() -> predictor.predict(record))
                    .isInstanceOf(RecordException.class)
                    .hasMessageContaining("14400000000 bytes");
        }
    }

    @Test
    void aModelThatFailsOnlyOnZerosLoads() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String places = graph.add("NonZero", graph.input(TensorSpec.of("x", DataType.FLOAT32, 1, 2)));
        graph.output(graph.node("Gather", places, graph.ints(0)).with("axis", 1).output(), TensorSpec.unknown("y"));

        try (Predictor<Tensors> predictor = Predictor.open(new TensorTask(), Models.of(graph.build()))) {
            assertThat(predictor.predict(npy(0, 5)).get("y").longs()).containsExactly(0, 1);
        }
    }

    @Test
    void badRecordsAloneNeverFailThePredictor() {
        try (Predictor<Tensors> predictor = Predictor.open(new TensorTask(), lookUp(0))) {
            assertThat(predictor.predictAll(Collections.nCopies(50, index(5))))
                    .extracting(outcome -> outcome.failure().kind())
                    .containsOnly(FailureKind.INFERENCE);
        }
    }

    @Test
    void aWarmUpThatNoLongerFitsTheTimeLimitFailsThePredictorAtTheTwentiethFailure() {
        Graph counting = Models.counting();
        GraphBuilder slow = GraphBuilder.rewriting(counting);
        slow.node("Add", slow.input(TensorSpec.of("extra", DataType.INT64)), slow.scalar(DataType.INT64, 500_000))
                .writing("n");
        counting.nodes().forEach(slow::add);
        slow.output("y", counting.outputs().get(0));
        EngineOptions hasty = EngineOptions.DEFAULT.withTimeout(Duration.ofMillis(1));

        try (Predictor<Tensors> predictor =
                Predictor.open(new TensorTask(), Models.of(slow.build()), hasty, Limits.DEFAULT)) {
            assertThat(predictor.predictAll(Collections.nCopies(19, index(1L << 60))))
                    .extracting(outcome -> outcome.failure().kind())
                    .containsOnly(FailureKind.TIMEOUT);
            assertThatThrownBy(() -> predictor.predict(index(1L << 60)))
                    .isInstanceOf(ModelException.class)
                    .hasMessageContaining("warm-up");
        }
    }

    @Test
    void closingAnEngineStopsItsRun() throws InterruptedException {
        Engine engine = Models.of(Models.counting()).load();
        CountDownLatch started = new CountDownLatch(1);
        CompletableFuture<?> run = CompletableFuture.runAsync(() -> {
            started.countDown();
            engine.run(Map.of("n", Tensor.of(new long[] {Long.MAX_VALUE})));
        });
        started.await();
        Thread.sleep(100);
        engine.close();

        assertThatThrownBy(run::join).hasCauseInstanceOf(CancellationException.class);
    }
}
