package io.millrace.engine.internal.pass;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;

/**
 * Computes wide 3x3 convolutions by Winograd's method, with a quarter to two fifths of the multiplications.
 *
 * <p>Each layer works with its channels last. The runtime cancels the transposes between neighbours.
 */
final class Winograd {
    /** Below this many multiplications in a group, changing the layout costs more than is saved. */
    private static final long MIN_PRODUCTS = 100_000_000;

    private static final double MAX_RELATIVE_COST = 0.9;

    /** With fewer channels in a group, moving the tiles takes longer than multiplying them. */
    private static final int MIN_CHANNELS = 96;

    /** Layers are left alone once a model's transformed weights would pass this size. */
    private static final long MAX_WEIGHT_BYTES = 512L << 20;

    private final Survey survey;
    private final Map<String, Iterable<Tensor>> deferred;
    private long weightBytes;

    Winograd(Survey survey, Map<String, Iterable<Tensor>> deferred) {
        this.survey = survey;
        this.deferred = deferred;
    }

    /** The transformed weights become inputs of the graph, and their contents are put in {@code deferred}. */
    static Survey apply(Survey survey, Map<String, Iterable<Tensor>> deferred) {
        return survey.rewrite(new Winograd(survey, deferred)::match);
    }

    private Optional<Consumer<GraphBuilder>> match(Node node) {
        return Convolution.of(node, survey).filter(conv -> conv.slides(3)).flatMap(conv -> choose(conv)
                .filter(tiling -> reserve(conv.weights().sizeBytes() / 9L * tiling.products()))
                .map(tiling -> graph -> add(graph, conv, tiling)));
    }

    private Optional<Tiling> choose(Convolution conv) {
        int inputs = conv.inputsPerGroup();
        int outputs = conv.outputChannels() / conv.groups();
        ToDoubleFunction<Tiling> cost = tiling -> tiling.relativeCost(inputs, outputs);
        if (Math.min(inputs, outputs) < MIN_CHANNELS) {
            return Optional.empty();
        }
        long[] shape = survey.spec(conv.node().output()).shape();
        if (shape.length != 4
                || shape[2] < 1
                || shape[3] < 1
                || 9 * shape[2] * shape[3] * inputs * outputs < MIN_PRODUCTS) {
            return Optional.empty();
        }
        return Tiling.all((int) shape[2], (int) shape[3])
                .min(Comparator.comparingDouble(cost))
                .filter(tiling -> cost.applyAsDouble(tiling) <= MAX_RELATIVE_COST);
    }

    private boolean reserve(long sizeBytes) {
        boolean fits = weightBytes + sizeBytes <= MAX_WEIGHT_BYTES;
        weightBytes += fits ? sizeBytes : 0;
        return fits;
    }

    /** Adds what replaces a convolution. The items of a batch lie side by side, so the weights are read once. */
    void add(GraphBuilder graph, Convolution conv, Tiling tiling) {
        int groups = conv.groups();
        int inputs = conv.inputsPerGroup();
        int outputs = conv.outputChannels() / groups;
        long products = (long) tiling.products() * groups;
        long[] shape = survey.spec(conv.node().output()).shape();
        boolean single = shape[0] == 1;

        String pixels = Ops.transpose(graph, conv.input(), 0, 2, 3, 1);
        String rows = swapFirstAxes(graph, pixels, single, -1, tiling.inputPixels(conv.pads()) * groups, inputs);
        String tiles = Ops.gather(
                graph, Ops.padEnd(graph, rows, 3, 0, 1), graph.constant(tiling.inputRows(groups, conv.pads())), 0);
        String spectra =
                transform(graph, tiles, tiling.down().input(), tiling.across().input());

        String weights = graph.input(TensorSpec.of(
                graph.freshName(conv.node().output() + "/weights"), DataType.FLOAT32, products, outputs, inputs));
        deferred.put(weights, () -> tiling.spectra(conv.weights()).iterator());
        // The runtime reads the left factor where it lies, and copies the right one: the weights are the larger.
        String product = graph.node(
                        "com.microsoft:FusedMatMul", weights, Ops.reshape(graph, spectra, products, -1, inputs))
                .with("transB", 1)
                .output();

        String results = transform(
                graph, product, tiling.down().output(), tiling.across().output());
        long places = (long) tiling.down().outputs() * tiling.across().outputs() * groups;
        String turned = Ops.transpose(graph, Ops.reshape(graph, results, places, outputs, -1), 0, 2, 1);
        String ordered = Ops.gather(
                graph,
                Ops.reshape(graph, turned, places * tiling.tiles(), -1, outputs),
                graph.constant(tiling.outputRows(groups)),
                0);
        String picture = Ops.reshape(
                graph,
                swapFirstAxes(graph, ordered, single, shape[2] * shape[3] * groups, -1, outputs),
                -1,
                shape[2],
                shape[3],
                shape[1]);
        graph.node("Transpose", graph.add("Add", picture, graph.constant(conv.bias())))
                .with("perm", new int[] {0, 3, 1, 2})
                .writing(conv.node().output());
    }

    /** Sees a value as {@code [a, b, c]} and gives {@code [b, a, c]}, without a copy if the batch is a single item. */
    private static String swapFirstAxes(GraphBuilder graph, String x, boolean single, long a, long b, long c) {
        return single ? Ops.reshape(graph, x, b, a, c) : Ops.transpose(graph, Ops.reshape(graph, x, a, b, c), 1, 0, 2);
    }

    /** Applies a matrix to each of the two axes of a tile, which come first. */
    private static String transform(GraphBuilder graph, String tiles, Tensor down, Tensor across) {
        String rows = graph.add("MatMul", graph.constant(down), Ops.reshape(graph, tiles, down.length(1), -1));
        return graph.add(
                "MatMul", graph.constant(across), Ops.reshape(graph, rows, down.length(0), across.length(1), -1));
    }
}
