package io.millrace.engine.internal.pass;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.internal.runtime.Processor;
import io.millrace.engine.internal.runtime.Session;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Models;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/** Builds seeded convolutional graphs. */
public final class RandomConvNet {
    private static final int[] OPSETS = {9, 11, 12, 13, 17, 18, 20};

    public final Random random;
    public final GraphBuilder graph;

    public RandomConvNet(int seed, int minOpset) {
        random = new Random(seed * 7919L);
        int[] opsets = Arrays.stream(OPSETS).filter(opset -> opset >= minOpset).toArray();
        graph = new GraphBuilder(Opsets.of(opsets[seed % opsets.length]));
    }

    public int between(int least, int most) {
        return least + random.nextInt(most - least + 1);
    }

    public String input(long... shape) {
        return graph.input(TensorSpec.of("x", DataType.FLOAT32, shape));
    }

    /** Weights that keep the size of the values about as it is. */
    public String weights(int outputs, int inputs, int side) {
        float[] values = Models.random(random, outputs, inputs, side, side).floats();
        for (int i = 0; i < values.length; i++) {
            values[i] *= (float) Math.sqrt(6.0 / (inputs * side * side));
        }
        return graph.constant(Tensor.of(values, outputs, inputs, side, side));
    }

    public GraphBuilder.Draft conv(String x, int inputsPerGroup, int outputs, int side) {
        long pad = side / 2;
        return graph.node(
                        "Conv",
                        x,
                        weights(outputs, inputsPerGroup, side),
                        graph.constant(Models.random(random, outputs)))
                .with("pads", new long[] {pad, pad, pad, pad});
    }

    public String swish(String x) {
        return graph.add("Mul", x, graph.add("Sigmoid", x));
    }

    public String activation(String x) {
        return switch (random.nextInt(4)) {
            case 0 -> swish(x);
            case 1 -> graph.add("Relu", x);
            case 2 -> graph.node("LeakyRelu", x).with("alpha", 0.2f).output();
            default -> x;
        };
    }

    public String slice(String x, long from, long to, long axis) {
        return graph.opset() >= 10
                ? graph.add("Slice", x, graph.ints(from), graph.ints(to), graph.ints(axis))
                : graph.node("Slice", x)
                        .with("starts", new long[] {from})
                        .with("ends", new long[] {to})
                        .with("axes", new long[] {axis})
                        .output();
    }

    /** Repeats pixels up to a shape, which the graph then holds. */
    public String resize(String x, long... shape) {
        return graph.add("Resize", x, graph.floats(), graph.floats(), graph.ints(shape));
    }

    public Graph build(String... outputs) {
        for (String output : outputs) {
            graph.output(output, TensorSpec.unknown(output));
        }
        return Models.of(graph.build()).graph();
    }

    public Map<String, Tensor> sample(Graph built) {
        return Map.of("x", Models.random(random, built.inputs().get(0).shape()));
    }

    /** Expects a rewrite to apply, and to change no output. */
    public void expectSameAfter(String rewrite, Graph built) {
        OptimizedGraph optimized = optimize(built);
        assertThat(optimized.rewrites()).contains(rewrite);
        expectSame(built, optimized, sample(built));
    }

    public static void expectSame(Graph untouched, OptimizedGraph optimized, Map<String, Tensor> inputs) {
        try (Session session = optimized.open(EngineOptions.DEFAULT, Optional.empty())) {
            Map<String, Tensor> actual = session.run(inputs);
            Models.run(untouched, inputs)
                    .forEach((name, expected) -> assertThat(Models.error(expected, requireNonNull(actual.get(name))))
                            .as(name)
                            .isLessThan(1e-5));
        }
    }

    /** For one kind of processor, so that every machine tests the same rewrites. */
    public static OptimizedGraph optimize(Graph built) {
        return Optimizer.optimize(built, EngineOptions.DEFAULT, Processor.AVX2);
    }

    public static List<String> rewrites(Graph built) {
        return optimize(built).rewrites();
    }

    public static IntStream seeds() {
        return IntStream.range(0, 7);
    }
}
