package io.millrace.engine.internal.chunked;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Models;
import java.util.List;
import java.util.Random;

/** Makes graphs from the layers that vocoders have, over a value {@code [1, channels, time]}. */
final class Vocoders {
    private static final String[] PADDINGS = {"constant", "edge", "reflect"};

    final GraphBuilder graph;
    private final Random random;
    String x;
    int channels = 4;

    Vocoders(Random random, int opset, boolean channelsLast) {
        this.random = random;
        graph = new GraphBuilder(Opsets.of(opset));
        x = channelsLast
                ? swapped(graph.input(TensorSpec.of("x", DataType.FLOAT32, 1, -1, channels)))
                : graph.input(TensorSpec.of("x", DataType.FLOAT32, -1, channels, -1));
    }

    static Graph generated(Random random) {
        Vocoders net = new Vocoders(random, new int[] {11, 13, 17, 20}[random.nextInt(4)], random.nextBoolean());
        List<Runnable> layers = List.of(
                net::convolution,
                net::residual,
                net::residual,
                net::transposedConvolution,
                net::channelNormalization,
                net::snake,
                net::gate,
                net::channelsToTime,
                net::repeatedFirstFrame,
                net::resize,
                net::recurrence,
                net::stridedConvolution);
        Random order = new Random(random.nextLong());
        order.ints(0, layers.size()).distinct().limit(5).forEach(layer -> layers.get(layer)
                .run());
        return net.build();
    }

    Graph build() {
        graph.output(x, TensorSpec.unknown("y"));
        return graph.build();
    }

    /** Keeps the length: causal, centred or anything between, padded by the node itself or before it. */
    Vocoders convolution() {
        int size = 1 + random.nextInt(5);
        int dilation = 1 + random.nextInt(3);
        int before = random.nextInt((size - 1) * dilation + 1);
        int after = (size - 1) * dilation - before;
        if (random.nextBoolean()) {
            x = graph.node("Pad", x, graph.ints(0, 0, before, 0, 0, after))
                    .with("mode", PADDINGS[random.nextInt(PADDINGS.length)])
                    .output();
            return convolution(size, dilation, 1, 0, 0);
        }
        return convolution(size, dilation, 1, before, after);
    }

    Vocoders convolution(int size, int dilation, int stride, int before, int after) {
        int groups = groups();
        x = graph.node(
                        "Conv",
                        x,
                        weights(channels, channels / groups, size),
                        random.nextBoolean() ? weights(channels) : "")
                .with("group", groups)
                .with("dilations", new int[] {dilation})
                .with("strides", new int[] {stride})
                .with("pads", new int[] {before, after})
                .output();
        return this;
    }

    Vocoders stridedConvolution() {
        return convolution(1 + random.nextInt(4), 1, 2 + random.nextInt(2), random.nextInt(3), random.nextInt(3));
    }

    Vocoders residual() {
        String input = x;
        String first = convolution().x;
        x = graph.add("LeakyRelu", input);
        x = graph.add("Sum", input, first, convolution().convolution().x);
        return this;
    }

    Vocoders transposedConvolution() {
        int stride = 1 + random.nextInt(4);
        int size = stride + random.nextInt(5);
        int groups = groups();
        x = graph.node("ConvTranspose", x, weights(channels, channels / groups, size), weights(channels))
                .with("group", groups)
                .with("strides", new int[] {stride})
                .with("dilations", new int[] {1 + random.nextInt(2)})
                .with("output_padding", new int[] {random.nextInt(stride)})
                .with("pads", new int[] {random.nextInt((size + 1) / 2), random.nextInt((size + 1) / 2)})
                .output();
        return this;
    }

    Vocoders channelNormalization() {
        String last = swapped(x);
        if (graph.opset() >= 17) {
            last = graph.node("LayerNormalization", last, weights(channels), weights(channels))
                    .with("epsilon", 0.1f)
                    .output();
        } else {
            last = graph.add(
                    "Sub",
                    last,
                    graph.node("ReduceMean", last).with("axes", new int[] {-1}).output());
        }
        x = swapped(graph.add("MatMul", last, weights(channels, channels)));
        return this;
    }

    Vocoders snake() {
        String sine = graph.add("Sin", graph.add("Mul", x, weights(1, channels, 1)));
        x = graph.add("Add", x, graph.add("Mul", weights(channels, 1), graph.add("Pow", sine, graph.scalar(2))));
        return this;
    }

    Vocoders gate() {
        String doubled =
                graph.node("Concat", x, convolution().x).with("axis", 1).output();
        List<String> halves = graph.opset() < 18
                ? graph.node("Split", doubled).with("axis", 1).outputs(2)
                : graph.node("Split", doubled)
                        .with("axis", 1)
                        .with("num_outputs", 2)
                        .outputs(2);
        x = graph.add("Mul", graph.add("Tanh", halves.get(0)), graph.add("Sigmoid", halves.get(1)));
        return this;
    }

    /** Pixel shuffle in time, with a shape that the graph computes. */
    Vocoders channelsToTime() {
        channels /= 2;
        String time = graph.add("Gather", graph.add("Shape", x), graph.ints(2));
        String shape = graph.node("Concat", graph.ints(1, channels, 2), time)
                .with("axis", 0)
                .output();
        String moved = graph.node("Transpose", graph.add("Reshape", x, shape))
                .with("perm", new int[] {0, 1, 3, 2})
                .output();
        x = graph.add("Reshape", moved, graph.ints(1, channels, -1));
        return this;
    }

    /** Replicate padding as Core ML spells it. */
    Vocoders repeatedFirstFrame() {
        String first = graph.add("Slice", x, graph.ints(0), graph.ints(1), graph.ints(2));
        x = graph.node("Concat", graph.add("Tile", first, graph.ints(1, 1, 4)), x)
                .with("axis", 2)
                .output();
        return convolution(3, 2, 1, 0, 0);
    }

    Vocoders resize() {
        boolean linear = random.nextBoolean();
        x = graph.node("Resize", x, graph.floats(), graph.floats(1, 1, linear ? 3 : 2))
                .with("mode", linear ? "linear" : "nearest")
                .output();
        return this;
    }

    Vocoders recurrence() {
        boolean lstm = random.nextBoolean();
        int gates = (lstm ? 4 : 3) * channels;
        String timeFirst =
                graph.node("Transpose", x).with("perm", new int[] {2, 0, 1}).output();
        String hidden = graph.node(
                        lstm ? "LSTM" : "GRU",
                        timeFirst,
                        weights(1, gates, channels),
                        weights(1, gates, channels),
                        weights(1, 2L * gates))
                .with("hidden_size", channels)
                .output();
        x = swapped(graph.add("Reshape", hidden, graph.ints(1, -1, channels)));
        return this;
    }

    String weights(long... shape) {
        return graph.constant(Models.random(random, shape));
    }

    String swapped(String value) {
        return graph.node("Transpose", value).with("perm", new int[] {0, 2, 1}).output();
    }

    private int groups() {
        return new int[] {1, 2, channels}[random.nextInt(3)];
    }
}
