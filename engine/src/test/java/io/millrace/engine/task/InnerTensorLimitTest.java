package io.millrace.engine.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Npy;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.tensor.Tensors;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.Pictures;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Attention over {@code n} rows holds two float matrices of n x n at once, which is 8n² bytes. */
class InnerTensorLimitTest {
    private static final Limits FOR_300_ROWS = Limits.DEFAULT.withMaxTensorBytes(8 * 300 * 300);

    private static String attention(GraphBuilder graph, String x) {
        String turned =
                graph.node("Transpose", x).with("perm", new int[] {0, 2, 1}).output();
        return graph.add("MatMul", graph.add("Softmax", graph.add("MatMul", x, turned)), x);
    }

    private static Graph attention(long rows) {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        graph.output(attention(graph, input(graph, rows)), TensorSpec.unknown("y"));
        return graph.build();
    }

    private static String input(GraphBuilder graph, long rows) {
        return graph.input(TensorSpec.of("x", DataType.FLOAT32, 1, rows, 4));
    }

    private static Tensor rows(int count) {
        return Models.random(new Random(count), 1, count, 4);
    }

    private static List<String> outcomes(Graph graph, Limits limits, Tensor... records) {
        try (Predictor<Tensors> predictor =
                Predictor.open(new TensorTask(), Models.of(graph), EngineOptions.DEFAULT, limits)) {
            return predictor.predictAll(Arrays.stream(records).map(Npy::write).toList()).stream()
                    .map(outcome -> outcome.failure() == null
                            ? "result"
                            : outcome.failure().kind().label())
                    .toList();
        }
    }

    @Test
    void theLimitIsExactWhateverCameBefore() {
        assertThat(outcomes(
                        attention(-1),
                        FOR_300_ROWS,
                        rows(200),
                        rows(301),
                        rows(300),
                        rows(301),
                        rows(290),
                        rows(100_000),
                        rows(3)))
                .containsExactly("result", "too-large", "result", "too-large", "result", "too-large", "result");
    }

    @Test
    void aModelsFixedSizeAndItsWarmUpsSizeAreNeverRefused() {
        Limits low = Limits.DEFAULT.withMaxTensorBytes(8000);

        assertThat(outcomes(attention(400), low, rows(400))).containsExactly("result");
        assertThat(outcomes(attention(-1), low, rows(64), rows(65))).containsExactly("result", "too-large");
    }

    @Test
    void followsShapesThatTheGraphComputes() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String length = graph.add("Gather", graph.add("Shape", input(graph, -1)), graph.ints(1, 1));
        graph.output(graph.add("ReduceSum", graph.add("Expand", graph.scalar(1), length)), TensorSpec.unknown("y"));

        assertThat(outcomes(graph.build(), FOR_300_ROWS, rows(424), rows(425), rows(40_000)))
                .containsExactly("result", "too-large", "too-large");
    }

    @Test
    void followsAShapeThatTheRecordGivesAsValues() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String shape = graph.input(TensorSpec.of("shape", DataType.INT64, 2));
        graph.output(graph.add("ReduceSum", graph.add("Expand", graph.scalar(1), shape)), TensorSpec.unknown("y"));

        assertThat(outcomes(
                        graph.build(),
                        FOR_300_ROWS,
                        Tensor.of(new long[] {600, 299}, 2),
                        Tensor.of(new long[] {600, 301}, 2),
                        Tensor.of(new long[] {1 << 30, 1 << 30}, 2)))
                .containsExactly("result", "too-large", "too-large");
    }

    @Test
    void looksIntoALoopsBody() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = input(graph, -1);
        GraphBuilder body = graph.subgraph();
        body.input(TensorSpec.of("turn", DataType.INT64));
        body.output(body.input(TensorSpec.of("going", DataType.BOOL)));
        String weights = body.constant(Models.random(new Random(1), 4, 4096));
        String carried = body.input(TensorSpec.of("carried", DataType.FLOAT32, 1, -1, 4));
        body.output(body.add("Add", attention(body, carried), body.add("ReduceSum", weights)));
        String y = graph.node("Loop", graph.scalar(DataType.INT64, 2), graph.scalar(DataType.BOOL, 1), x)
                .with("body", body.build())
                .output();
        graph.output(y, TensorSpec.of("y", DataType.FLOAT32, 1, -1, 4));

        assertThat(outcomes(graph.build(), FOR_300_ROWS, rows(300), rows(301))).containsExactly("result", "too-large");
    }

    @Test
    void countsTheNodesBeforeOneThatTheShapeWillFail() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String sum = graph.add("Add", attention(graph, input(graph, -1)), graph.constant(rows(64)));
        graph.output(sum, TensorSpec.unknown("y"));

        assertThat(outcomes(graph.build(), FOR_300_ROWS, rows(64), rows(100), rows(1000), rows(60)))
                .containsExactly("result", "inference", "too-large", "inference");
    }

    @Test
    void aBatchIsSplitSoThatItsInnerTensorsFit() {
        // An item of 50 rows adds the number of items in its run, which the warm-up's 64 rows hide from the batch
        // check.
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = graph.input(TensorSpec.of("x", DataType.FLOAT32, -1, -1, 4));
        String shape = graph.cast(graph.add("Shape", x), DataType.FLOAT32);
        String shortBy = graph.add("Sub", graph.scalar(64), graph.add("Gather", shape, graph.ints(1)));
        String items = graph.add("Mul", graph.add("Sign", shortBy), graph.add("Gather", shape, graph.ints(0)));
        graph.output(graph.add("Add", attention(graph, x), items), TensorSpec.unknown("y"));
        byte[] record = Npy.write(Tensor.zeros(DataType.FLOAT32, 1, 50, 4));

        try (Predictor<Tensors> predictor = Predictor.open(
                new TensorTask(),
                Models.of(graph.build()),
                EngineOptions.DEFAULT.withBatchSize(8),
                Limits.DEFAULT.withMaxTensorBytes(70_000))) {
            assertThat(predictor.predictAll(Collections.nCopies(5, record)))
                    .extracting(outcome -> outcome.answer().get("y").getDouble(0))
                    .containsExactly(3.0, 3.0, 3.0, 2.0, 2.0);
        }
    }

    @Test
    void theSizeThatAPictureTaskChoseIsNeverRefused() {
        PictureTask<Tensors> task = new PictureTask<>() {
            @Override
            public Class<Tensors> answerType() {
                return Tensors.class;
            }

            @Override
            public PictureHandler<Tensors> openForPictures(TaskContext context) {
                Engine engine = context.load(context.model());
                return picture -> Step.run(engine, Map.of("x", rows(400)), Tensors::of);
            }
        };

        try (Predictor<Tensors> predictor =
                Predictor.open(task, Models.of(attention(-1)), EngineOptions.DEFAULT, FOR_300_ROWS)) {
            assertThat(predictor.predict(Pictures.black(2, 2)).get("y").shape()).containsExactly(1, 400, 4);
        }
    }
}
