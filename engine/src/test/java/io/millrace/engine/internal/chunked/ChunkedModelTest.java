package io.millrace.engine.internal.chunked;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Engine;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.Streaming;
import io.millrace.engine.internal.chunked.derive.Trace;
import io.millrace.engine.internal.chunked.state.ChunkInput;
import io.millrace.engine.internal.chunked.state.ChunkResult;
import io.millrace.engine.internal.chunked.state.ChunkState;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.internal.support.PassFailures;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Models;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(PassFailures.class)
class ChunkedModelTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    private final Random random = new Random(1);
    private final Vocoders net = new Vocoders(random, 17, false);

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 24));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aGeneratedVocoderStreamsExactlyFromDerivedState(int seed) {
        Random seeded = new Random(seed * 7919L);
        try (ChunkedModelFixture fixture = new ChunkedModelFixture(Vocoders.generated(seeded))) {
            assertThat(fixture.description().way())
                    .as("%s", fixture.description())
                    .isEqualTo(Streaming.Way.STATE);
            fixture.assertChunkedEqualsWhole(seeded, 1, 2, 5, 41, 70);
        }
    }

    @Test
    void aCausalGraphHasNoDelayAndKeepsOnlyItsContext() {
        net.convolution(3, 2, 1, 4, 0).convolution(2, 1, 1, 1, 0);
        assertThat(check(Streaming.Way.STATE))
                .returns(0L, Streaming::delaySamples)
                .returns((4L + 1) * 4 * Float.BYTES, Streaming::stateBytes);
    }

    @Test
    void aCentredGraphWaitsForWhatItLooksAheadAt() {
        net.convolution(5, 2, 1, 4, 4).convolution(3, 1, 1, 1, 1);
        assertThat(check(Streaming.Way.STATE).delaySamples()).isEqualTo(5);
    }

    @Test
    void croppingTheOverhangOfACausalLayerAddsNoDelay() {
        net.convolution(3, 1, 1, 2, 2);
        net.x = net.graph.add("Slice", net.x, net.graph.ints(0), net.graph.ints(-2), net.graph.ints(2));
        assertThat(check(Streaming.Way.STATE).delaySamples()).isZero();
    }

    @Test
    void codesAreLookedUpInATable() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String codes = graph.input(TensorSpec.of("codes", DataType.INT64, 1, 2, -1));
        String second = graph.node("Gather", codes, graph.scalar(DataType.INT64, 1))
                .with("axis", 1)
                .output();
        graph.output(graph.add("Gather", graph.constant(Models.random(random, 4, 3)), second), TensorSpec.unknown("y"));
        check(graph.build(), Streaming.Way.STATE);
    }

    @ParameterizedTest
    @CsvSource({"codebooks, time, 1", "time, codebooks, 2"})
    void aDynamicCountOfCodebooksIsFound(String second, String third, int axis) {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String codes = graph.input(new TensorSpec(
                "codes",
                DataType.INT64,
                Stream.of("batch", second, third).map(TensorSpec.Axis::free).toList()));
        String last = graph.node("Gather", codes, graph.scalar(DataType.INT64, 2))
                .with("axis", axis)
                .output();
        graph.output(graph.add("Gather", graph.constant(Models.random(random, 16, 8)), last), TensorSpec.unknown("y"));
        Graph built = graph.build();

        assertThat(Trace.of(built).orElseThrow().input().shape()[axis]).isEqualTo(3);
        check(built, Streaming.Way.STATE);
    }

    @Test
    void timeIsFoldedIntoChannels() {
        net.x = net.graph.add("Reshape", net.resize().resize().x, net.graph.ints(1, 4, -1));
        net.x = net.graph.add("Tile", net.graph.add("Unsqueeze", net.x, net.graph.ints(3)), net.graph.ints(1, 1, 1, 3));
        net.x = net.graph.add("Reshape", net.x, net.graph.ints(1, 4, -1, 2));
        check(Streaming.Way.STATE);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aBoundedReceptiveFieldIsRecomputedWhereNoStateCanBeDerived(int stride) {
        net.x = net.graph
                .scope("smooth")
                .node("AveragePool", net.convolution().x)
                .with("kernel_shape", new int[] {5})
                .with("strides", new int[] {stride})
                .with("pads", new int[] {2, 2})
                .output();
        net.transposedConvolution();
        assertThat(check(Streaming.Way.RECOMPUTE).detail()).contains("AveragePool node 'smooth");
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 10, 20})
    void theWholeReceptiveFieldOfAMaximumShowsThoughItsOuterFramesSeldomWin(int side) {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String peaks = graph.node("MaxPool", graph.input(TensorSpec.of("x", DataType.FLOAT32, 1, 1, -1)))
                .with("kernel_shape", new int[] {2 * side + 1})
                .with("pads", new int[] {side, side})
                .output();
        graph.output(peaks, TensorSpec.unknown("y"));
        assertThat(check(graph.build(), Streaming.Way.RECOMPUTE).delaySamples()).isGreaterThanOrEqualTo(side);
    }

    @Test
    void aMeanOverTimeIsBufferedUntilTheEndAndNamed() {
        String pooled = net.graph
                .node("MaxPool", net.x)
                .with("kernel_shape", new int[] {1})
                .output();
        String mean = net.graph
                .scope("loudness")
                .node("ReduceMean", pooled)
                .with("axes", new int[] {2})
                .output();
        net.x = net.graph.scope("rest").add("Sub", net.x, mean);
        assertThat(check(Streaming.Way.HOLD).detail()).contains("ReduceMean node 'loudness'");
    }

    @Test
    void attentionIsBufferedUntilTheEndAndNamed() {
        String scores = net.graph.scope("scores").add("MatMul", net.swapped(net.x), net.x);
        net.x = net.graph.scope("rest").add("MatMul", net.x, net.graph.add("Softmax", scores));
        assertThat(check(Streaming.Way.HOLD).detail()).contains("MatMul node 'scores");
    }

    @Test
    void aGraphThatDependsOnThePositionIsBuffered() {
        GraphBuilder graph = net.graph;
        String length = graph.add("Gather", graph.add("Shape", net.x), graph.scalar(DataType.INT64, 2));
        String positions = graph.add("Range", graph.scalar(DataType.INT64, 0), length, graph.scalar(DataType.INT64, 1));
        net.x = graph.add(
                "Add",
                net.x,
                graph.node("Cast", positions).with("to", DataType.FLOAT32).output());
        check(Streaming.Way.HOLD);
    }

    @Test
    void aLengthThatTheExporterFixedIsMadeDynamic() {
        Graph free = net.convolution(3, 1, 1, 1, 1).build();
        Model fixed = Models.of(free.withInputs(List.of(TensorSpec.of("x", DataType.FLOAT32, 1, 4, 50))));
        assertThat(Trace.of(fixed.graph()).orElseThrow().input().shape()).containsExactly(1, 4, -1);
        try (ChunkedModelFixture fixture = new ChunkedModelFixture(fixed.graph())) {
            assertThat(fixture.description().way()).isEqualTo(Streaming.Way.STATE);
        }
    }

    @Test
    void aCropToTheLengthThatTheExporterFixedIsKept() {
        net.convolution(3, 1, 1, 2, 2);
        net.x = net.graph.add("Slice", net.x, net.graph.ints(0), net.graph.ints(50), net.graph.ints(2));
        try (ChunkedModelFixture fixture = new ChunkedModelFixture(
                net.build().withInputs(List.of(TensorSpec.of("x", DataType.FLOAT32, 1, 4, 50))))) {
            fixture.assertChunkedEqualsWhole(random, 50);
            assertThat(fixture.loaded())
                    .as("the engines, once the step has failed its check")
                    .hasSize(1);
        }
    }

    @Test
    void aBufferedGraphTakesOnlyTheLengthThatTheExporterFixed() {
        net.x = net.graph.add("Resize", net.x, "", "", net.graph.ints(1, 4, 100));
        try (ChunkedModelFixture fixture = new ChunkedModelFixture(
                net.build().withInputs(List.of(TensorSpec.of("x", DataType.FLOAT32, 1, 4, 50))))) {
            fixture.assertChunkedEqualsWhole(random, 50);
            assertThatThrownBy(() -> fixture.chunked().stream(Models.random(random, 1, 4, 30), chunk -> 7, TIMEOUT))
                    .isInstanceOf(RecordException.class)
                    .hasMessageContaining("[1, 4, 50]");
        }
    }

    @Test
    void resizingAnEmptySliceFallsBackToRecomputing() {
        String nothing = net.graph.add("Slice", net.x, net.graph.ints(0), net.graph.ints(0), net.graph.ints(2));
        String stretched = net.graph.scope("stretch").add("Resize", nothing, "", net.graph.floats(1, 1, 2));
        net.x = net.graph.node("Concat", net.x, stretched).with("axis", 2).output();
        assertThat(check(Streaming.Way.RECOMPUTE).detail()).contains("Resize node 'stretch", "it reads no frame");
    }

    @Test
    void aBufferedUtteranceIsKeptInFewPartsThatAreSeldomCopied() {
        net.x = net.graph.add("Sub", net.x, net.graph.add("ReduceMean", net.x));
        try (ChunkedModelFixture fixture = new ChunkedModelFixture(net.build())) {
            ChunkState state = ChunkState.EMPTY;
            long copiedSteps = 0;
            for (int step = 0; step < 1000; step++) {
                ChunkInput request = new ChunkInput(state, Models.random(random, 1, 4, 1), false);
                state = fixture.chunked()
                        .advance(List.of(request), TIMEOUT)
                        .get(0)
                        .state();
                copiedSteps += state.buffers().stream()
                        .filter(part -> !request.state().buffers().contains(part))
                        .mapToInt(part -> part.length(2))
                        .sum();
                assertThat(state.buffers()).hasSizeLessThanOrEqualTo(10);
            }
            assertThat(copiedSteps).isLessThan(20 * 1000);
        }
    }

    @ParameterizedTest
    @CsvSource({"2, 5", "5, 2"})
    void recomputingGoesOnWhereAnotherReceptiveFieldIsMeasured(int before, int after) {
        Graph graph = net.convolution(5, 1, 1, 2, 2).build();
        ChunkSignature signature = ChunkSignature.of(Trace.of(graph).orElseThrow());
        Tensor input = Models.random(random, 1, 4, 40);
        try (Engine engine = Models.of(graph).load()) {
            List<RecomputedContext> strategies = IntStream.of(before, after)
                    .mapToObj(field -> new RecomputedContext(
                            signature, engine, new ReceptiveField(1, field, field, 1, Map.of("y", 1)), 100, ""))
                    .toList();
            ChunkState state = ChunkState.EMPTY;
            List<Map<String, Tensor>> pieces = new ArrayList<>();
            for (int step = 0; step < 40; step++) {
                ChunkResult advance = strategies
                        .get(step / 20)
                        .advance(
                                new ChunkInput(state, input.slice(2, step, step + 1), step == 39),
                                TimeBudget.after(TIMEOUT));
                state = advance.state();
                pieces.add(advance.outputs());
            }
            assertThat(strategies.get(0).layout()).isEqualTo(strategies.get(1).layout());
            assertThat(Models.error(
                            engine.run(Map.of("x", input)).get("y"),
                            signature.join(pieces).get("y")))
                    .isLessThan(1e-4);
        }
    }

    @Test
    void paddingThatFollowsTheLengthsRemainderIsBuffered() {
        net.x = net.graph
                .node("Conv", net.convolution(2, 1, 2, 0, 0).x, net.weights(4, 4, 3))
                .with("strides", new int[] {2})
                .with("auto_pad", "SAME_UPPER")
                .output();
        check(Streaming.Way.HOLD);
    }

    @Test
    void aRecurrentLayerThatGivesOnlyItsLastStateIsBuffered() {
        String timeFirst = net.graph
                .node("Transpose", net.x)
                .with("perm", new int[] {2, 0, 1})
                .output();
        List<String> inputs = List.of(timeFirst, net.weights(1, 4, 4), net.weights(1, 4, 4));
        net.graph.add(new Node("summary", "RNN", inputs, List.of("", "last"), Map.of()).with("hidden_size", 4));
        net.x = net.graph.add("Add", net.x, net.swapped("last"));
        check(Streaming.Way.HOLD);
    }

    @Test
    void theLayoutOfTheStateDoesNotDependOnNames() {
        Graph graph = Vocoders.generated(random);
        try (ChunkedModelFixture one = new ChunkedModelFixture(graph);
                ChunkedModelFixture renamed = new ChunkedModelFixture(graph.renamed(name -> "other/" + name));
                ChunkedModelFixture different = new ChunkedModelFixture(Vocoders.generated(random))) {
            assertThat(one.layout()).isEqualTo(renamed.layout()).isNotEqualTo(different.layout());
        }
    }

    private Streaming check(Streaming.Way strategy) {
        return check(net.build(), strategy);
    }

    private Streaming check(Graph graph, Streaming.Way strategy) {
        try (ChunkedModelFixture fixture = new ChunkedModelFixture(graph)) {
            assertThat(fixture.description().way())
                    .as("%s", fixture.description())
                    .isEqualTo(strategy);
            fixture.assertChunkedEqualsWhole(random, 2, 6, 90);
            return fixture.description();
        }
    }
}
