package io.millrace.engine.internal.pass.speed;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.OptimizedGraph;
import io.millrace.engine.internal.pass.Optimizer;
import io.millrace.engine.internal.pass.RandomConvNet;
import io.millrace.engine.internal.runtime.Processor;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.tensor.TensorSpec.Axis;
import io.millrace.engine.testing.Models;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class BlockedLayoutTest {
    private static final int STEPS = 10;

    /** Channels that fill no block, and groups, take the runtime's other kernels. */
    @ParameterizedTest
    @MethodSource("manySeeds")
    void aFusedResidualKeepsItsSumInEveryKernel(int seed) {
        RandomConvNet net = new RandomConvNet(seed, 9);
        int channels = new int[] {6, 16, 24, 32}[seed % 4];
        int groups = new int[] {1, 2, channels}[seed % 3];
        String input = net.input(net.between(1, 3), channels, net.between(1, 9), net.between(1, 40));
        String x =
                seed % 5 == 0 ? input : net.conv(input, channels, channels, 1).output();
        String conv = net.conv(x, channels / groups, channels, net.random.nextBoolean() ? 1 : 3)
                .with("group", groups)
                .output();
        String sum = net.random.nextBoolean() ? net.graph.add("Add", x, conv) : net.graph.add("Add", conv, x);

        // The residual is needed again, so the kernel may not write over it.
        net.expectSameAfter("fuse-residual", net.build(leakyOrClipped(net, sum), net.graph.add("Abs", x)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"pooled", "another batch", "needed too"})
    void aResidualThatBroadcastsOrIsNeededIsLeftAlone(String kind) {
        RandomConvNet net = new RandomConvNet(0, 13);
        String x = net.input(-1, 16, 4, 4);
        String other =
                switch (kind) {
                    case "pooled" -> net.graph.add("GlobalAveragePool", x);
                    case "another batch" -> net.graph.input(TensorSpec.of("z", DataType.FLOAT32, -1, 16, 4, 4));
                    default -> x;
                };
        String sum = net.graph.add("Add", net.conv(x, 16, 16, 1).output(), other);
        String result = net.graph.add("LeakyRelu", sum);

        assertThat(RandomConvNet.rewrites(kind.equals("needed too") ? net.build(result, sum) : net.build(result)))
                .isEmpty();
    }

    @Test
    void aNamedBatchIsFusedAndStaysDynamic() {
        RandomConvNet net = new RandomConvNet(0, 13);
        String x = net.graph.input(
                new TensorSpec("x", DataType.FLOAT32, List.of(Axis.free("n"), Axis.of(16), Axis.of(4), Axis.of(5))));
        Graph graph = net.build(net.graph.add(
                "LeakyRelu", net.graph.add("Add", net.conv(x, 16, 16, 3).output(), x)));
        OptimizedGraph optimized = RandomConvNet.optimize(graph);

        assertThat(optimized.rewrites()).contains("fuse-residual");
        RandomConvNet.expectSame(graph, optimized, Map.of("x", Models.random(net.random, 3, 16, 4, 5)));
    }

    @ParameterizedTest
    @MethodSource("manySeeds")
    void anyStepsBetweenTwoConvolutionsKeepTheirValues(int seed) {
        RandomConvNet net = new RandomConvNet(seed, 13);
        int channels = 16 * net.between(1, 2);
        String input = net.input(net.between(1, 2), 3, net.between(2, 9), net.between(2, 47));
        String first =
                step(net, net.graph.add("Tanh", net.conv(input, 3, channels, 3).output()), channels, seed % STEPS);
        String value = first;
        for (int i = 0; i < 4; i++) {
            value = step(net, value, channels, net.random.nextInt(STEPS));
        }
        String last = net.conv(value, channels, 8, 3).output();

        net.expectSameAfter("keep-blocked", seed % 3 == 0 ? net.build(last, first) : net.build(last));
    }

    @Test
    void slopesAboveOneAndConstantsThatVaryByColumnAreLeftAlone() {
        RandomConvNet net = new RandomConvNet(0, 13);
        GraphBuilder graph = net.graph;
        String x = graph.add("Relu", net.conv(net.input(1, 3, 16, 16), 3, 16, 3).output());
        Graph built = net.build(
                net.conv(graph.add("PRelu", x, graph.floats(1.5f)), 16, 8, 1).output(),
                net.conv(graph.add("Mul", x, graph.constant(Models.random(net.random, 16))), 16, 8, 1)
                        .output());

        assertThat(RandomConvNet.rewrites(built)).isEmpty();
    }

    @Test
    void aProcessorWithoutBlocksGetsNeitherRewrite() {
        RandomConvNet net = new RandomConvNet(0, 13);
        String x = net.input(1, 16, 4, 4);
        String block = net.graph.add(
                "LeakyRelu", net.graph.add("Add", net.conv(x, 16, 16, 1).output(), x));
        Graph graph = net.build(net.conv(net.graph.add("Neg", block), 16, 16, 1).output());

        assertThat(RandomConvNet.optimize(graph).graph().nodes())
                .extracting(Node::op)
                .containsExactly("com.microsoft:FusedConv", "Conv", "Conv");
        assertThat(Optimizer.optimize(graph, EngineOptions.DEFAULT, Processor.OTHER)
                        .rewrites())
                .isEmpty();
    }

    static IntStream manySeeds() {
        return IntStream.range(0, 30);
    }

    private static String step(RandomConvNet net, String x, int channels, int kind) {
        GraphBuilder graph = net.graph;
        Tensor perChannel = Models.random(net.random, channels, 1, 1);
        return switch (kind) {
            case 0 -> graph.add("Add", graph.add("Mul", graph.scalar(1.3), x), graph.floats(-0.2f));
            case 1 -> graph.add("Sub", graph.constant(perChannel), x);
            case 2 -> graph.add("Sub", x, graph.constant(perChannel.reshape(1, channels, 1, 1)));
            case 3 -> graph.add("Div", x, graph.scalar(-0.7));
            case 4 -> graph.add("Mul", x, graph.constant(perChannel));
            case 5 -> graph.add("Neg", x);
            case 6 -> leakyOrClipped(net, x);
            case 7 -> graph.add("PRelu", x, graph.constant(perChannel));
            case 8 -> graph.add("Mul", x, gate(net, graph.add("GlobalAveragePool", x), channels));
            default -> graph.add("Mul", gate(net, mean(graph, x), channels), x);
        };
    }

    private static String gate(RandomConvNet net, String pooled, int channels) {
        return net.graph.add("Sigmoid", net.conv(pooled, channels, channels, 1).output());
    }

    private static String mean(GraphBuilder graph, String x) {
        return graph.opset() >= 18
                ? graph.add("ReduceMean", x, graph.ints(-1, -2))
                : graph.node("ReduceMean", x).with("axes", new int[] {2, 3}).output();
    }

    private static String leakyOrClipped(RandomConvNet net, String x) {
        GraphBuilder graph = net.graph;
        if (net.random.nextBoolean()) {
            return graph.node("LeakyRelu", x).with("alpha", 0.2f).output();
        }
        boolean bounded = net.random.nextBoolean();
        if (graph.opset() >= 11) {
            return graph.add("Clip", x, graph.scalar(-0.3), bounded ? graph.scalar(0.8) : "");
        }
        GraphBuilder.Draft clip = graph.node("Clip", x).with("min", -0.3f);
        return (bounded ? clip.with("max", 0.8f) : clip).output();
    }
}
