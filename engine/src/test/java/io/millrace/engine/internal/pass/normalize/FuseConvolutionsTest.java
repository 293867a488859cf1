package io.millrace.engine.internal.pass.normalize;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.OptimizedGraph;
import io.millrace.engine.internal.pass.RandomConvNet;
import io.millrace.engine.testing.Models;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FuseConvolutionsTest {
    @ParameterizedTest
    @MethodSource("io.millrace.engine.internal.pass.RandomConvNet#seeds")
    void paddingAndBiasBecomePartOfTheConvolution(int seed) {
        RandomConvNet net = new RandomConvNet(seed, 11);
        int groups = net.between(1, 3);
        String x = net.input(net.between(1, 2), 2L * groups, net.between(3, 9), net.between(3, 9));
        long[] widths = net.random.longs(8, 0, 3).toArray();
        widths[0] = widths[1] = widths[4] = widths[5] = 0;
        String conv = net.graph
                .node("Conv", net.graph.add("Pad", x, net.graph.ints(widths)), net.weights(3 * groups, 2, 3))
                .with("group", groups)
                .with("pads", net.random.longs(4, 0, 2).toArray())
                .output();
        Graph graph =
                net.build(net.graph.add("Add", net.graph.constant(Models.random(net.random, 3L * groups, 1, 1)), conv));

        assertThat(fused(net, graph)).containsExactly("Conv");
    }

    @ParameterizedTest
    @ValueSource(strings = {"reflect", "ones", "crop"})
    void otherPaddingAndABiasAlongTheWidthStay(String kind) {
        RandomConvNet net = new RandomConvNet(0, 11);
        String padded = net.graph
                .node(
                        "Pad",
                        net.input(1, 2, 6, 6),
                        net.graph.ints(0, 0, kind.equals("crop") ? -1 : 1, 0, 0, 0, 0, 0),
                        net.graph.scalar(kind.equals("ones") ? 1 : 0))
                .with("mode", kind.equals("reflect") ? kind : "constant")
                .output();
        String conv = net.graph.add("Conv", padded, net.weights(4, 2, 3));
        Graph graph = net.build(net.graph.add("Add", conv, net.graph.constant(Models.random(net.random, 4))));

        assertThat(fused(net, graph)).containsExactly("Pad", "Conv", "Add");
    }

    /** The operators that are left, once the answers are seen to be the same. */
    private static List<String> fused(RandomConvNet net, Graph graph) {
        Graph fused = FuseConvolutions.apply(graph);
        RandomConvNet.expectSame(graph, new OptimizedGraph(fused, Map.of(), List.of()), net.sample(graph));
        return fused.nodes().stream().map(Node::op).toList();
    }
}
