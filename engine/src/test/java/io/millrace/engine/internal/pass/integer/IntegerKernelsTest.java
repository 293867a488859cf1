package io.millrace.engine.internal.pass.integer;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.OptimizedGraph;
import io.millrace.engine.internal.pass.Optimizer;
import io.millrace.engine.internal.pass.RandomConvNet;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.Models;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class IntegerKernelsTest {
    private static final String SEEDS = "io.millrace.engine.internal.pass.RandomConvNet#seeds";
    private static final String PRODUCT = "com.microsoft:MatMulIntegerToFloat";

    @ParameterizedTest
    @MethodSource(SEEDS)
    void aConvolutionBeforeAnyActivationGivesItsExactSumsAtAnySize(int seed) {
        RandomConvNet net = new RandomConvNet(seed, 12);
        String x = fakeQuantise(net, net.input(-1, 32, -1, -1), 1, c -> -0.61 - seed * 0.002, 0.01);
        String conv = geometry(
                net, net.graph.node("Conv", x, weights(net, 20, 32, 1 + seed % 3, net.between(1, 3)), bias(net, 20)));
        Graph graph = net.build(net.swish(conv));
        OptimizedGraph optimized = Optimizer.optimize(graph, EngineOptions.DEFAULT);

        // Where zero is no level, bytes cannot be padded.
        assertThat(ops(optimized).contains(PRODUCT)).isEqualTo(seed % 5 == 0);
        for (int batch = 1; batch <= 2; batch++) {
            Tensor input = Models.random(net.random, batch, 32, net.between(5, 12), net.between(5, 12));
            RandomConvNet.expectSame(graph, optimized, Map.of("x", input));
        }
    }

    @ParameterizedTest
    @MethodSource(SEEDS)
    void bytesAreSplitPooledJoinedAndMultipliedAsBytes(int seed) {
        RandomConvNet net = new RandomConvNet(seed, 13);
        GraphBuilder graph = net.graph;
        String x = fakeQuantise(net, net.input(1, 32, 6, 8), 1, c -> -0.01 * (seed * 20), 0.01);
        String pooled = graph.node("MaxPool", net.slice(x, 0, 16, 1))
                .with("kernel_shape", new int[] {2, 2})
                .with("strides", new int[] {2, 2})
                .output();
        String joined = graph.concat(1, net.resize(pooled, 1, 16, 6, 8), x);
        String conv =
                geometry(net, graph.node("Conv", joined, weights(net, 8, 48, 3, net.between(1, 3)), bias(net, 8)));
        Tensor matrix =
                graph.constantOf(weights(net, 5, 48, 1, 1)).orElseThrow().reshape(5, 48);
        String rows = graph.reshape(graph.transpose(joined, 0, 2, 3, 1), -1, 48);
        Graph built = net.build(conv, graph.add("MatMul", rows, graph.constant(matrix.transpose(1, 0))));

        net.expectSameAfter("integer-kernels", built);
        assertThat(ops(Optimizer.optimize(built, EngineOptions.DEFAULT))).doesNotContain("Conv", "MatMul");
    }

    @ParameterizedTest
    @MethodSource(SEEDS)
    void aMobileNetBlockIsRoundedWhereTheModelRoundsIt(int seed) {
        RandomConvNet net = new RandomConvNet(seed, 12);
        GraphBuilder graph = net.graph;
        String x = fakeQuantise(net, net.input(2, 16, 9, 11), 1, c -> -1.28, 0.01);
        String wide = graph.add("Relu", graph.add("Conv", x, weights(net, 24, 16, 1, 1), bias(net, 24)));
        String levels = fakeQuantise(net, wide, 24, c -> 0, 0.01);
        String depthwise = graph.node("Conv", levels, weights(net, 24, 1, 3, 3), bias(net, 24))
                .with("group", 24)
                .with("pads", new int[] {1, 1, 1, 1})
                .output();
        String clipped = graph.add("Clip", depthwise, graph.scalar(0), graph.scalar(1.5));
        String narrow = graph.add("Conv", fakeQuantise(net, clipped, 1, c -> -0.2, 0.01), weights(net, 16, 24, 1, 1));
        String sum = graph.add("Add", x, fakeQuantise(net, narrow, 1, c -> -2.6, 0.0208));
        String once = fakeQuantise(net, sum, 1, c -> -0.0231 * 120, 0.0231);
        Graph built = net.build(fakeQuantise(net, once, 1, c -> -0.0317 * 100, 0.0317));

        expectSameBytes(net, built, built, "QLinearConv", "com.microsoft:QLinearAdd");
    }

    @ParameterizedTest
    @MethodSource(SEEDS)
    void signedPairsOfQuantiseAndDequantiseGiveWhatTheirFloatsGive(int seed) {
        RandomConvNet pairs = new RandomConvNet(seed, 13);
        expectSameBytes(
                pairs, withPairs(new RandomConvNet(seed, 13), false), withPairs(pairs, true), "QLinearConv", PRODUCT);
    }

    @ParameterizedTest
    @MethodSource(SEEDS)
    void aDynamicallyQuantisedConvolutionKeepsItsSums(int seed) {
        RandomConvNet net = new RandomConvNet(seed, 11);
        GraphBuilder graph = net.graph;
        int channels = seed % 2 == 0 ? 32 : 6;
        int groups = seed % 4 == 1 ? 6 : 1;
        List<String> x = graph.node("DynamicQuantizeLinear", net.input(2, channels, 9, 8))
                .outputs(3);
        Tensor weights = whole(net, 0, 256, 12, channels / groups, 3, 2).cast(DataType.UINT8);
        String zeroPoint = graph.scalar(DataType.UINT8, net.between(90, 160));
        Graph built = net.build(geometry(
                net,
                graph.node("ConvInteger", x.get(0), graph.constant(weights), x.get(2), zeroPoint)
                        .with("group", groups)));
        Graph lowered = Optimizer.optimize(built, EngineOptions.DEFAULT).graph();
        Map<String, Tensor> input = net.sample(built);

        assertThat(lowered.nodes()).extracting(Node::op).doesNotContain("ConvInteger");
        assertThat(Models.run(lowered, input)).isEqualTo(Models.run(built, input));
    }

    /** Without VNNI, the runtime's usual kernels saturate on any two of these products. */
    @Test
    void theLargestProductsDoNotSaturate() {
        RandomConvNet net = new RandomConvNet(0, 13);
        GraphBuilder graph = net.graph;
        String x = fakeQuantise(net, graph.add("Abs", net.input(1, 32, 8, 8)), 1, c -> 0, 0.001);
        float[] weights = new float[16 * 32];
        IntStream.range(0, weights.length).forEach(i -> weights[i] = (i % 32 == 0 ? 126 : 127) / 1000f);
        String filters = graph.constant(Tensor.of(weights, 16, 32, 1, 1));
        String exact = graph.add("Conv", x, filters);
        String rounded = fakeQuantise(net, graph.add("Conv", x, filters, bias(net, 16)), 1, c -> 0, 0.0097);
        Graph built = net.build(exact, rounded);

        expectSameBytes(net, built, built, "QLinearConv", PRODUCT);
    }

    /** The runtime has no kernel for signed activations with the unsigned weights that its exact kernels take. */
    @Test
    void aConvolutionOfSignedBytesLoadsAndGivesItsSums() {
        RandomConvNet net = new RandomConvNet(0, 13);
        GraphBuilder graph = net.graph;
        String zero = graph.scalar(DataType.INT8, 0);
        String one = graph.scalar(1);
        String x = graph.add("QuantizeLinear", net.input(1, 2, 1, 1), one, zero);
        String weights =
                graph.constant(Tensor.of(new long[] {127, -100}, 1, 2, 1, 1).cast(DataType.INT8));
        Graph built = net.build(
                graph.cast(graph.add("QLinearConv", x, one, zero, weights, one, zero, one, zero), DataType.FLOAT32));

        assertThat(Models.run(built, Map.of("x", Tensor.of(new float[] {2, 3}, 1, 2, 1, 1)))
                        .values())
                .containsExactly(Tensor.of(new float[] {2 * 127 - 3 * 100}, 1, 1, 1, 1));
    }

    /** The runtime moves a quantiser back over a pool, and would then round these filters all with one scale. */
    @Test
    void smallFiltersKeepTheirPrecisionInFrontOfAQuantisedPool() {
        RandomConvNet net = new RandomConvNet(0, 13);
        GraphBuilder graph = net.graph;
        String x = fakeQuantise(net, net.input(1, 3, 8, 8), 1, c -> -1.28, 0.01);
        float[] weights = whole(net, -127, 128, 2, 27).cast(DataType.FLOAT32).floats();
        IntStream.range(0, weights.length).forEach(i -> weights[i] *= i < 27 ? 1f : 0.002f);
        String pooled = graph.node("MaxPool", graph.add("Conv", x, graph.constant(Tensor.of(weights, 2, 3, 3, 3))))
                .with("kernel_shape", new int[] {2, 2})
                .output();
        String step = graph.scalar(0.01);
        String zero = graph.scalar(DataType.UINT8, 128);
        String wide = graph.add(
                "Conv",
                fakeQuantise(
                        net,
                        graph.add("Expand", graph.slice(x, 1, 0, 1), graph.ints(1, 32, 8, 8)),
                        1,
                        c -> -1.28,
                        0.01),
                weights(net, 16, 32, 1, 1));
        Graph built = net.build(
                graph.add("DequantizeLinear", graph.add("QuantizeLinear", pooled, step, zero), step, zero), wide);
        OptimizedGraph optimized = Optimizer.optimize(built, EngineOptions.DEFAULT);
        Map<String, Tensor> input = net.sample(built);

        assertThat(optimized.rewrites()).contains("integer-kernels");
        assertThat(Models.error(
                        Models.run(built, input).values().iterator().next(),
                        Models.run(optimized.graph(), input).values().iterator().next()))
                .isLessThan(5e-3);
    }

    @Test
    void anEmptyBatchGivesAnEmptyResult() {
        RandomConvNet net = new RandomConvNet(0, 13);
        String x = fakeQuantise(net, net.input(-1, 32, 6, 6), 1, c -> -0.6, 0.01);
        Graph built = net.build(net.graph.add("Conv", x, weights(net, 8, 32, 3, 3)));
        Graph optimized = Optimizer.optimize(built, EngineOptions.DEFAULT).graph();

        assertThat(Models.run(optimized, Map.of("x", Tensor.zeros(DataType.FLOAT32, 0, 32, 6, 6)))
                        .values())
                .containsExactly(Tensor.zeros(DataType.FLOAT32, 0, 8, 4, 4));
    }

    @Test
    void weightsThatAreNoBytesStayFloats() {
        RandomConvNet net = new RandomConvNet(0, 13);
        String x = fakeQuantise(net, net.input(1, 32, 4, 4), 1, c -> 0, 0.01);

        assertThat(RandomConvNet.rewrites(net.build(net.conv(x, 32, 16, 1).output())))
                .doesNotContain("integer-kernels");
    }

    /** A sum that falls on the boundary between two levels may go to either, and the next layers carry that on. */
    private static void expectSameBytes(RandomConvNet net, Graph floats, Graph quantised, String... kernels) {
        OptimizedGraph optimized = Optimizer.optimize(quantised, EngineOptions.DEFAULT);
        Map<String, Tensor> input = net.sample(floats);
        List<Tensor> expected = List.copyOf(Models.run(floats, input).values());
        List<Tensor> actual = List.copyOf(Models.run(optimized.graph(), input).values());

        assertThat(ops(optimized)).contains(kernels).doesNotContain("Conv");
        for (int i = 0; i < expected.size(); i++) {
            Tensor one = expected.get(i);
            Tensor other = actual.get(i);
            assertThat(Models.error(one, other)).isLessThan(5e-3);
            assertThat(IntStream.range(0, one.count())
                            .filter(at -> Math.abs(one.getDouble(at) - other.getDouble(at)) > 1e-4)
                            .count())
                    .isLessThan(one.count() / 25);
        }
    }

    /** The same two layers, in ONNX's QDQ form or as plain arithmetic. */
    private static Graph withPairs(RandomConvNet net, boolean pairs) {
        GraphBuilder graph = net.graph;
        String value = net.input(1, 32, 8, 9);
        for (int layer = 0; layer < 2; layer++) {
            int zeroPoint = net.between(-20, 20);
            double step = 0.01 * (1 + layer);
            Tensor bytes = whole(net, -127, 128, 32, 32, 3, 3);
            String weights;
            if (pairs) {
                String zero = graph.scalar(DataType.INT8, zeroPoint);
                String scale = graph.scalar(step);
                value = graph.add("DequantizeLinear", graph.add("QuantizeLinear", value, scale, zero), scale, zero);
                weights =
                        graph.add("DequantizeLinear", graph.constant(bytes.cast(DataType.INT8)), graph.scalar(0.00071));
            } else {
                value = fakeQuantise(net, value, 1, c -> -(128 + zeroPoint) * step, step);
                weights = graph.add("Mul", graph.constant(bytes.cast(DataType.FLOAT32)), graph.scalar(0.00071));
            }
            value = graph.add("Conv", value, weights);
        }
        return net.build(value);
    }

    /** As the importer writes OpenVINO's operator. With several channels, each has a step of its own. */
    private static String fakeQuantise(
            RandomConvNet net, String x, int channels, IntToDoubleFunction low, double step) {
        GraphBuilder graph = net.graph;
        IntToDoubleFunction steps = c -> step * (1 + 0.03 * c);
        String lowest = perChannel(graph, channels, low);
        String position = graph.add(
                "Mul", graph.add("Sub", x, lowest), perChannel(graph, channels, c -> 1 / steps.applyAsDouble(c)));
        String bytes = graph.add("QuantizeLinear", position, graph.scalar(1), graph.scalar(DataType.UINT8, 0));
        return graph.add(
                "Add",
                graph.add("Mul", graph.cast(bytes, DataType.FLOAT32), perChannel(graph, channels, steps)),
                lowest);
    }

    private static String perChannel(GraphBuilder graph, int channels, IntToDoubleFunction value) {
        double[] values = IntStream.range(0, channels).mapToDouble(value).toArray();
        return graph.constant(Tensor.of(values, 1, channels, 1, 1).cast(DataType.FLOAT32));
    }

    private static String geometry(RandomConvNet net, GraphBuilder.Draft conv) {
        return conv.with("strides", net.random.longs(2, 1, 3).toArray())
                .with("dilations", net.random.longs(2, 1, 3).toArray())
                .with("pads", new long[] {1, net.between(0, 2), net.between(0, 2), net.between(0, 2)})
                .output();
    }

    /** Bytes times a scale for each filter. The first filter is all zeros. */
    private static String weights(RandomConvNet net, int outputs, int inputs, int height, int width) {
        int size = inputs * height * width;
        float[] values =
                whole(net, -128, 128, outputs, size).cast(DataType.FLOAT32).floats();
        for (int i = 0; i < values.length; i++) {
            int filter = i / size;
            values[i] *= filter == 0 ? 0 : (float) ((1 + 0.01 * filter) / 100 / Math.sqrt(size));
        }
        return net.graph.constant(Tensor.of(values, outputs, inputs, height, width));
    }

    private static String bias(RandomConvNet net, int outputs) {
        return net.graph.constant(Models.random(net.random, outputs));
    }

    private static Tensor whole(RandomConvNet net, int least, int limit, long... shape) {
        return Tensor.of(
                net.random.longs(DataType.UINT8.sizeBytes(shape), least, limit).toArray(), shape);
    }

    private static List<String> ops(OptimizedGraph optimized) {
        return optimized.graph().nodes().stream().map(Node::op).toList();
    }
}
