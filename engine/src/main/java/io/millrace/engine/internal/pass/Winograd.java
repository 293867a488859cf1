package io.millrace.engine.internal.pass;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;

/**
 * Computes wide 3x3 convolutions by Winograd's method, with a quarter to two fifths of the multiplications.
 *
 * <p>Each layer works with its channels last, and the runtime cancels the transposes between neighbours. Its products
 * are one grouped 1x1 convolution, with a group for each place in a tile: of the runtime's kernels, that one loses least
 * to reading so many weights for so few tiles.
 */
final class Winograd {
    /** Below this many multiplications in a group, changing the layout costs more than is saved. */
    private static final long MIN_PRODUCTS = 25_000_000;

    private static final double MAX_RELATIVE_COST = 0.9;

    /** The first whose padding can be computed. */
    private static final int MIN_OPSET_FOR_FREE_BATCH = 11;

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
        ToDoubleFunction<Tiling> cost = tiling -> tiling.relativeCost(inputs, outputs, conv.groups());
        if (inputs % Convolution.CHANNEL_BLOCK != 0 || outputs % Convolution.CHANNEL_BLOCK != 0) {
            return Optional.empty();
        }
        long[] shape = survey.spec(conv.node().output()).shape();
        if (shape.length != 4
                || (shape[0] < 1 && survey.graph().opset() < MIN_OPSET_FOR_FREE_BATCH)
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

    /** Adds what replaces a convolution. */
    void add(GraphBuilder graph, Convolution conv, Tiling tiling) {
        long inputs = (long) conv.inputsPerGroup() * conv.groups();
        long[] shape = survey.spec(conv.node().output()).shape();
        String pixels = Ops.reshape(
                graph, Ops.transpose(graph, conv.input(), 0, 2, 3, 1), -1, tiling.inputPixels(conv.pads()), inputs);
        String result;
        if (shape[0] > 0) {
            result = convolve(graph, Ops.padEnd(graph, pixels, 3, 1, 1), conv, tiling);
        } else {
            // The runtime multiplies no empty batch, so that gets an item of zeros, which is cut off again.
            String zero = graph.ints(0);
            String items = Ops.gather(graph, graph.add("Shape", pixels), zero, 0);
            String missing = Ops.cast(graph, graph.add("Equal", items, zero), DataType.INT64);
            String pads = Ops.concat(graph, 0, List.of(graph.ints(0, 0, 0), missing, graph.ints(1, 0)));
            result = graph.add("Slice", convolve(graph, graph.add("Pad", pixels, pads), conv, tiling), zero, items);
        }
        graph.node("Transpose", Ops.reshape(graph, result, -1, shape[2], shape[3], conv.outputChannels()))
                .with("perm", new int[] {0, 3, 1, 2})
                .writing(conv.node().output());
    }

    /** From and to {@code [items, pixels, channels]}. Each item of the input ends in a pixel of zeros. */
    private String convolve(GraphBuilder graph, String pixels, Convolution conv, Tiling tiling) {
        long inputs = (long) conv.inputsPerGroup() * conv.groups();
        long outputs = conv.outputChannels();
        String tiles = Ops.gather(graph, pixels, graph.constant(tiling.inputRows(conv.pads())), 1);
        String spectra =
                transform(graph, tiles, tiling.down().input(), tiling.across().input(), inputs);

        String weights = graph.input(TensorSpec.of(
                graph.freshName(conv.node().output() + "/weights"),
                DataType.FLOAT32,
                tiling.products() * outputs,
                conv.inputsPerGroup(),
                1,
                1));
        deferred.put(weights, () -> tiling.spectra(conv.weights()).iterator());
        // The items are the rows of one picture, so that the weights are read once.
        String sheet = Ops.reshape(graph, spectra, 1, -1, tiling.tiles(), tiling.products() * inputs);
        String products = graph.node(
                        "Conv",
                        Ops.transpose(graph, sheet, 0, 3, 1, 2),
                        weights,
                        graph.constant(tiling.biases(conv.bias())))
                .with("group", tiling.products() * conv.groups())
                .output();

        String covered = transform(
                graph,
                Ops.transpose(graph, products, 0, 2, 3, 1),
                tiling.down().output(),
                tiling.across().output(),
                outputs);
        return Ops.gather(
                graph,
                Ops.reshape(graph, covered, -1, tiling.coveredPixels(), outputs),
                graph.constant(tiling.outputRows()),
                1);
    }

    /** Applies a matrix to each of the two axes of every tile, which come just before the channels. */
    private static String transform(GraphBuilder graph, String tiles, Tensor down, Tensor across, long channels) {
        String rows = graph.add(
                "MatMul",
                graph.constant(down),
                Ops.reshape(graph, tiles, -1, down.length(1), across.length(1) * channels));
        return graph.add("MatMul", graph.constant(across), Ops.reshape(graph, rows, -1, across.length(1), channels));
    }
}
