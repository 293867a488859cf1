package io.millrace.engine.internal.pass.quantise;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.Optimizer;
import io.millrace.engine.internal.pass.RandomConvNet;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.internal.pass.normalize.FoldBatchNorm;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.Models;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantiseTest {
    /** Each of some ten steps rounds to one part in 255 of its range, or 127 for weights. */
    private static final double MAX_ERROR = 0.06;

    @ParameterizedTest
    @MethodSource("io.millrace.engine.internal.pass.RandomConvNet#seeds")
    void innerLayersAreQuantisedAndStayNearTheUntouchedGraph(int seed) {
        RandomConvNet net = new RandomConvNet(seed, 9);
        GraphBuilder builder = net.graph;
        String stem = net.activation(net.conv(net.input(1, 3, net.between(7, 13), net.between(7, 13)), 3, 12, 3)
                .output());
        String grouped = net.activation(net.conv(stem, 4, 12, 3)
                .with("group", 3)
                .with("pads", net.random.longs(4, 0, 3).toArray())
                .output());
        String sum = builder.add(
                "Relu",
                builder.add(
                        "Add",
                        grouped,
                        normalised(net, net.conv(grouped, 12, 12, 1).output())));
        String pooled = builder.node("MaxPool", builder.concat(1, List.of(sum, grouped)))
                .with("kernel_shape", new int[] {2, 2})
                .output();
        Graph graph =
                net.build(net.conv(net.activation(net.conv(pooled, 24, 9, 3).output()), 9, 5, 1)
                        .output());

        Graph quantised = Optimizer.quantise(
                        Models.of(graph),
                        Stream.generate(() -> net.sample(graph)).limit(16)::forEach)
                .graph();

        List<Node> onBytes = quantised.nodes().stream()
                .filter(node -> node.op().endsWith("QLinearConv"))
                .toList();
        assertThat(onBytes).hasSize(3).allSatisfy(node -> assertThat(
                        Arrays.stream(requireNonNull(quantised.constants().get(node.input(3)))
                                        .longs())
                                .map(Math::abs)
                                .max())
                .hasValue(63));
        Map<String, Tensor> unseen = net.sample(graph);
        assertThat(Models.error(answer(graph, unseen), answer(quantised, unseen)))
                .isStrictlyBetween(0.0, MAX_ERROR);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3, 6})
    void foldingABatchNormalisationChangesNothing(int seed) {
        RandomConvNet net = new RandomConvNet(seed, 9);
        Graph graph = net.build(normalised(
                net, net.conv(net.input(1, 6, 5, 7), 2, 12, 3).with("group", 3).output()));
        Graph folded = FoldBatchNorm.apply(new GraphIndex(graph)).graph();
        Map<String, Tensor> sample = net.sample(graph);

        assertThat(folded.nodes()).hasSize(1);
        assertThat(Models.error(answer(graph, sample), answer(folded, sample))).isLessThan(1e-5);
    }

    @Test
    void aGraphWithoutConvolutionsIsRefused() {
        assertThatThrownBy(() -> Optimizer.quantise(Models.of(Models.scaling(2)), samples -> {}))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("no inner float32 convolution");
    }

    private static String normalised(RandomConvNet net, String x) {
        Supplier<String> positive = () -> net.graph.constant(
                Tensor.of(net.random.doubles(12, 0.5, 1.5).toArray(), 12).cast(DataType.FLOAT32));
        return net.graph.add("BatchNormalization", x, positive.get(), positive.get(), positive.get(), positive.get());
    }

    private static Tensor answer(Graph graph, Map<String, Tensor> inputs) {
        return Models.run(graph, inputs).values().iterator().next();
    }
}
