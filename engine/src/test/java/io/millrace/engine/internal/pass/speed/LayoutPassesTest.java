package io.millrace.engine.internal.pass.speed;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.pass.OptimizedGraph;
import io.millrace.engine.internal.pass.RandomConvNet;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.testing.Models;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LayoutPassesTest {
    private static final String SEEDS = "io.millrace.engine.internal.pass.RandomConvNet#seeds";

    @ParameterizedTest
    @MethodSource(SEEDS)
    void splitFiltersKeepsEveryPart(int seed) {
        RandomConvNet net = new RandomConvNet(seed, 9);
        int stride = net.between(1, 2);
        String whole = net.activation(net.conv(net.input(net.between(1, 2), 5, 9, 7), 5, 64, net.between(1, 3))
                .with("strides", new int[] {stride, stride})
                .with("pads", net.random.longs(4, 0, 2).toArray())
                .output());
        List<String> parts = seed % 2 == 0
                ? halves(net, whole)
                : List.of(net.slice(whole, 0, 16, 1), net.slice(whole, -48, Long.MAX_VALUE, 1));
        net.expectSameAfter("split-filters", net.build(parts.toArray(String[]::new)));
    }

    private static List<String> halves(RandomConvNet net, String whole) {
        GraphBuilder.Draft split = net.graph.node("Split", whole).with("axis", 1);
        return (net.graph.opset() >= 18 ? split.with("num_outputs", 2) : split).outputs(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"grouped", "needed whole", "uneven", "rows", "scaled by channel"})
    void splitFiltersLeavesAloneWhatItCannotTakeApart(String kind) {
        RandomConvNet net = new RandomConvNet(0, 9);
        int groups = kind.equals("grouped") ? 2 : 1;
        String conv = net.conv(net.input(1, 4, 32, 3), 4 / groups, 32, 3)
                .with("group", groups)
                .output();
        String whole = kind.equals("scaled by channel")
                ? net.graph.add("Mul", conv, net.graph.constant(Models.random(net.random, 32, 1, 1)))
                : conv;
        String part = net.slice(whole, 0, kind.equals("uneven") ? 15 : 16, kind.equals("rows") ? 2 : 1);
        assertThat(RandomConvNet.rewrites(kind.equals("needed whole") ? net.build(part, whole) : net.build(part)))
                .isEmpty();
    }

    @ParameterizedTest
    @MethodSource(SEEDS)
    void splittingAConvolutionOfAConcatKeepsTheSum(int seed) {
        RandomConvNet net = new RandomConvNet(seed, 11);
        int height = 2 * net.between(2, 5);
        int width = 2 * net.between(2, 5) + seed % 2;
        String large = net.activation(
                net.conv(net.input(1, 3, height, width), 3, 16, 3).output());
        String small =
                net.conv(large, 16, 32, 3).with("strides", new int[] {2, 2}).output();
        List<String> parts = new ArrayList<>(List.of(large, net.resize(small, 1, 32, height, width), large));
        Collections.shuffle(parts, net.random);
        String joined = net.graph.concat(1, parts);
        net.expectSameAfter(
                "mix-before-joining",
                net.build(
                        net.activation(net.conv(joined, 64, 16, 1).output()),
                        net.graph.add("Conv", joined, net.weights(32, 64, 1))));
    }

    /** As anomalib's CFA does it: joins of joins, sizes that are read from them, and two channels of coordinates. */
    @ParameterizedTest
    @MethodSource(SEEDS)
    void smoothlyEnlargedPartsOfNestedJoinsAreConvolvedWhileSmallAtAnySize(int seed) {
        RandomConvNet net = new RandomConvNet(seed, 11);
        GraphBuilder graph = net.graph;
        String x = seed % 2 == 0 ? net.input(-1, 3, -1, -1) : net.input(2, 3, 11, 14);
        String joined = net.conv(x, 3, 16, 3).output();
        for (int stride : new int[] {2, 4}) {
            String small = net.conv(x, 3, 480, 3)
                    .with("strides", new int[] {stride, stride})
                    .output();
            String sizes = graph.concat(
                    0, net.slice(graph.add("Shape", small), 0, 2, 0), net.slice(graph.add("Shape", joined), 2, 4, 0));
            String large = graph.node("Resize", small, graph.floats(), graph.floats(), sizes)
                    .with("mode", seed % 3 == 0 ? "cubic" : "linear")
                    .with("coordinate_transformation_mode", net.random.nextBoolean() ? "half_pixel" : "align_corners")
                    .output();
            joined = graph.concat(1, joined, large);
        }
        String all = graph.concat(1, joined, net.slice(x, 0, 1, 1), net.slice(x, 2, 3, 1));
        Graph built =
                net.build(net.conv(all, 978, 20, 1).output(), graph.cast(graph.add("Shape", all), DataType.FLOAT32));
        OptimizedGraph optimized = RandomConvNet.optimize(built);

        assertThat(optimized.rewrites()).contains("mix-before-joining");
        RandomConvNet.expectSame(built, optimized, Map.of("x", Models.random(net.random, 2, 3, 11, 14)));
    }

    @Test
    void aPaddedPointwiseConvolutionIsLeftAlone() {
        RandomConvNet net = new RandomConvNet(0, 9);
        String x = net.input(1, 16, 5, 5);
        assertThat(RandomConvNet.rewrites(net.build(net.conv(net.graph.concat(1, List.of(x, x)), 32, 16, 1)
                        .with("pads", new long[] {1, 0, 0, 0})
                        .output())))
                .isEmpty();
    }

    @ParameterizedTest
    @MethodSource(SEEDS)
    void aShortSoftmaxKeepsItsValuesEvenForLargeLogits(int seed) {
        RandomConvNet net = new RandomConvNet(seed, 13);
        String x = net.input(net.between(1, 2), net.between(1, 17), net.between(2, 5), net.between(512, 600));
        String logits = net.graph.add("Mul", x, net.graph.scalar(seed % 2 == 0 ? 1 : 500));
        net.expectSameAfter(
                "short-softmax",
                net.build(net.graph
                        .node("Softmax", logits)
                        .with("axis", new int[] {1, 2, -2}[seed % 3])
                        .output()));
    }

    @Test
    void anOldSoftmaxOverAllLaterAxesIsLeftAlone() {
        RandomConvNet net = new RandomConvNet(0, 12);
        assertThat(RandomConvNet.rewrites(net.build(net.graph
                        .node("Softmax", net.input(1, 4, 600))
                        .with("axis", 1)
                        .output())))
                .isEmpty();
    }
}
