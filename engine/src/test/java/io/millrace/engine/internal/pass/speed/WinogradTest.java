package io.millrace.engine.internal.pass.speed;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.internal.analysis.Cost;
import io.millrace.engine.internal.analysis.Profile;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.pass.OptimizedGraph;
import io.millrace.engine.internal.pass.Optimizer;
import io.millrace.engine.internal.pass.RandomConvNet;
import io.millrace.engine.internal.pass.match.Convolution;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.internal.pass.shape.ShapeHint;
import io.millrace.engine.internal.runtime.Processor;
import io.millrace.engine.internal.runtime.Session;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.Models;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class WinogradTest {
    static IntStream seeds() {
        return IntStream.range(0, 16);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyTileSizeEqualsTheConvolutionAtOddSizesGroupsAndPadding(int seed) {
        RandomConvNet net = new RandomConvNet(seed, 11);
        int groups = net.between(1, 3);
        int inputs = net.between(1, 7);
        String x = net.input(net.between(1, 3), (long) groups * inputs, net.between(3, 13), net.between(3, 13));
        Graph graph = net.build(net.conv(x, inputs, groups * net.between(1, 7), 3)
                .with("group", groups)
                .with("pads", net.random.longs(4, 0, 3).toArray())
                .output());
        long[] shape = graph.outputs().get(0).shape();
        WinogradTiling tiling =
                WinogradTiling.all((int) shape[2], (int) shape[3]).toList().get(seed);

        GraphIndex index = new GraphIndex(graph);
        Map<String, Iterable<Tensor>> deferred = new HashMap<>();
        GraphIndex rewritten = index.rewrite(node -> Convolution.of(node, index)
                .map(conv -> builder -> new Winograd(index, deferred, Processor.AVX2).add(builder, conv, tiling)));

        assertThat(rewritten.graph().nodes())
                .filteredOn(node -> node.op().equals("Conv"))
                .singleElement()
                .matches(node -> deferred.containsKey(node.input(1)));
        RandomConvNet.expectSame(graph, new OptimizedGraph(rewritten.graph(), deferred, List.of()), net.sample(graph));
    }

    @ParameterizedTest
    @ValueSource(strings = {"SAME_UPPER", "SAME_LOWER", "VALID"})
    void aWideLayerWithSharedWeightsIsRewritten(String padding) {
        RandomConvNet net = new RandomConvNet(3, 11);
        String first = net.graph.add(
                "Relu", net.conv(net.input(1, 8, 31, 33), 8, 128, 3).output());
        net.expectSameAfter(
                "winograd",
                net.build(net.graph
                        .node("Conv", first, net.graph.add("Identity", net.weights(144, 128, 3)))
                        .with("auto_pad", padding)
                        .output()));
    }

    @ParameterizedTest
    @CsvSource({
        "32, 80, 1, 1",
        "100, 80, 1, 1",
        "64, 320, 1, 1",
        "128, 7, 1, 1",
        "128, 80, 2, 1",
        "128, 80, 1, 2",
        "128, -1, 1, 1"
    })
    void layersThatWouldNotGainAreLeftAlone(int channels, int side, int stride, int dilation) {
        RandomConvNet net = new RandomConvNet(0, 11);
        assertThat(RandomConvNet.rewrites(net.build(net.conv(net.input(1, channels, side, side), channels, channels, 3)
                        .with("strides", new int[] {stride, stride})
                        .with("dilations", new int[] {dilation, dilation})
                        .output())))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "3, 3", "-1, 1", "-1, 3"})
    void groupsThatFillTheRuntimesBlocksKeepTheItemsOfABatchApart(int declared, int items) {
        RandomConvNet net = new RandomConvNet(items, 11);
        Graph graph = net.build(net.conv(net.input(declared, 256, 15, 17), 128, 288, 3)
                .with("group", 2)
                .output());
        OptimizedGraph optimized = RandomConvNet.optimize(graph);

        assertThat(optimized.rewrites()).contains("winograd");
        RandomConvNet.expectSame(graph, optimized, Map.of("x", Models.random(net.random, items, 256, 15, 17)));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void aDynamicSizeIsJudgedByItsHintAndStaysDynamic(int seed) {
        RandomConvNet net = new RandomConvNet(seed, 11);
        Graph graph = net.build(net.conv(net.input(-1, 128, -1, -1), 128, 128, 3)
                .with("pads", net.random.longs(4, 0, 3).toArray())
                .output());
        OptimizedGraph optimized = RandomConvNet.optimize(ShapeHint.attach(graph, new long[] {1, 128, 40, 40}));

        assertThat(optimized.rewrites()).contains("winograd");
        assertThat(RandomConvNet.rewrites(ShapeHint.attach(graph, new long[] {1, 128, 5, 5})))
                .isEmpty();
        RandomConvNet.expectSame(
                graph,
                optimized,
                Map.of("x", Models.random(net.random, net.between(1, 3), 128, net.between(3, 9), net.between(3, 50))));
    }

    @ParameterizedTest
    @CsvSource({"AVX512, 128, false", "AVX512, 256, true", "ZEN4, 80, false", "ZEN4, 128, true"})
    void aProcessorThatMultipliesFasterNeedsWiderLayers(Processor processor, int channels, boolean pays) {
        RandomConvNet net = new RandomConvNet(0, 11);
        Graph graph = net.build(
                net.conv(net.input(1, channels, 28, 28), channels, channels, 3).output());

        assertThat(RandomConvNet.rewrites(graph)).contains("winograd");
        assertThat(Optimizer.optimize(graph, EngineOptions.DEFAULT, processor)
                        .rewrites()
                        .contains("winograd"))
                .isEqualTo(pays);
    }

    @Test
    void aBatchThatTheDataEmptiesGivesAnEmptyAnswer() {
        RandomConvNet net = new RandomConvNet(0, 11);
        String regions = net.input(3, 128, 28, 28);
        String peaks = net.graph
                .node("ReduceMax", regions)
                .with("axes", new int[] {1, 2, 3})
                .with("keepdims", 0)
                .output();
        String maps = net.graph.add(
                "Gather",
                regions,
                net.graph.add(
                        "Reshape",
                        net.graph.add("NonZero", net.graph.add("Greater", peaks, net.graph.scalar(9))),
                        net.graph.ints(-1)));
        Graph graph = net.build(net.conv(maps, 128, 128, 3).output());
        OptimizedGraph optimized = RandomConvNet.optimize(graph);

        assertThat(optimized.rewrites()).contains("winograd");
        try (Session session = optimized.open(EngineOptions.DEFAULT, Optional.empty())) {
            assertThat(session.run(net.sample(graph)).values())
                    .singleElement()
                    .extracting(Tensor::shape)
                    .isEqualTo(new long[] {0, 128, 28, 28});
        }
    }

    @Test
    void costCountsTheUntouchedArithmeticAndTheLargerWeights() {
        RandomConvNet net = new RandomConvNet(0, 11);
        Graph graph =
                net.build(net.conv(net.input(-1, 256, 28, 28), 256, 256, 3).output());

        Cost plain = Cost.of(graph, EngineOptions.DEFAULT.withOptimize(EngineOptions.Optimize.NONE));
        Cost rewritten = Cost.of(graph, EngineOptions.DEFAULT);

        assertThat(plain)
                .isEqualTo(new Cost(
                        2L * 9 * 256 * 256 * 28 * 28,
                        true,
                        List.of(),
                        4 * (9 * 256 * 256 + 256),
                        2 * 4 * 256 * 28 * 28));
        assertThat(rewritten.flops()).isEqualTo(plain.flops());
        assertThat(rewritten.weightBytes()).isBetween(4 * plain.weightBytes(), 5 * plain.weightBytes());
        assertThat(Cost.of(graph, EngineOptions.DEFAULT.withDevice(EngineOptions.Device.CUDA, 0)))
                .isEqualTo(plain);
    }

    @Test
    void theProfileGathersALayersProductsUnderItsName() throws IOException {
        RandomConvNet net = new RandomConvNet(0, 11);
        net.graph.scope("wide");
        Graph graph = net.build(net.conv(net.input(1, 256, 28, 28), 256, 256, 3).output());

        Profile profile = Profile.of(graph, EngineOptions.DEFAULT, net.sample(graph), 3);

        assertThat(profile.layers())
                .anyMatch(layer -> layer.name().equals("wide") && layer.op().equals("MatMul") && layer.nodes() > 1);
    }
}
