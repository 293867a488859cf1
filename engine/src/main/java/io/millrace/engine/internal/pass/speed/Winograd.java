package io.millrace.engine.internal.pass.speed;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.Convolution;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.internal.pass.shape.ShapeHint;
import io.millrace.engine.internal.runtime.Processor;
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
 * <p>Each rewritten layer works in NHWC, and the runtime cancels the transposes between neighbouring layers. The
 * products in the Winograd domain are one grouped 1x1 convolution, with a group for each position in a tile. Of the
 * runtime's kernels, that one is fastest with so many weights and so few tiles.
 */
public final class Winograd {
    /** Below this many multiplications in a group, changing the layout costs more than is saved. */
    private static final long MIN_PRODUCTS = 25_000_000;

    private static final double MAX_RELATIVE_COST = 0.9;

    /** The first opset with {@code Range}, and with pads as an input of {@code Pad}. */
    private static final int MIN_OPSET = 11;

    /** Layers are left alone once a model's transformed weights would pass this size. */
    private static final long MAX_WEIGHT_BYTES = 512L << 20;

    private final GraphIndex index;
    private final GraphIndex hinted;
    private final Map<String, Iterable<Tensor>> deferred;
    private final Processor processor;
    private long weightBytes;

    Winograd(GraphIndex index, Map<String, Iterable<Tensor>> deferred, Processor processor) {
        this.processor = processor;
        this.index = index;
        Graph sized = ShapeHint.assume(index.graph());
        this.hinted = sized.inputs().equals(index.graph().inputs()) ? index : new GraphIndex(sized);
        this.deferred = deferred;
    }

    /** The transformed weights become inputs of the graph, and their contents are put in {@code deferred}. */
    public static GraphIndex apply(GraphIndex index, Map<String, Iterable<Tensor>> deferred, Processor processor) {
        return index.graph().opset() < MIN_OPSET
                ? index
                : index.rewrite(new Winograd(index, deferred, processor)::match);
    }

    private Optional<Consumer<GraphBuilder>> match(Node node) {
        return Convolution.of(node, index).filter(conv -> conv.hasUnitStride(3)).flatMap(conv -> choose(conv)
                .filter(tiling -> reserve(conv.weights().sizeBytes() / 9L * tiling.products()))
                .map(tiling -> graph -> add(graph, conv, tiling)));
    }

    private Optional<WinogradTiling> choose(Convolution conv) {
        int inputs = conv.inputsPerGroup();
        int outputs = conv.outputChannels() / conv.groups();
        ToDoubleFunction<WinogradTiling> cost =
                tiling -> tiling.relativeCost(inputs, outputs, conv.groups(), processor);
        if (inputs % Convolution.CHANNEL_BLOCK != 0 || outputs % Convolution.CHANNEL_BLOCK != 0) {
            return Optional.empty();
        }
        long[] shape = hinted.spec(conv.node().output()).shape();
        if (shape.length != 4
                || shape[2] < 1
                || shape[3] < 1
                || 9 * shape[2] * shape[3] * inputs * outputs < MIN_PRODUCTS) {
            return Optional.empty();
        }
        return WinogradTiling.all((int) shape[2], (int) shape[3])
                .min(Comparator.comparingDouble(cost))
                .filter(tiling -> cost.applyAsDouble(tiling) <= MAX_RELATIVE_COST);
    }

    private boolean reserve(long sizeBytes) {
        boolean fits = weightBytes + sizeBytes <= MAX_WEIGHT_BYTES;
        weightBytes += fits ? sizeBytes : 0;
        return fits;
    }

    /** Adds what replaces a convolution. */
    void add(GraphBuilder graph, Convolution conv, WinogradTiling tiling) {
        long inputs = (long) conv.inputsPerGroup() * conv.groups();
        long outputs = conv.outputChannels();
        String pictures = graph.transpose(conv.input(), 0, 2, 3, 1);
        TensorSpec input = index.spec(conv.input());
        String extent = input.isFixed()
                ? graph.ints(input.shape()[0], input.shape()[2], input.shape()[3])
                : graph.gather(graph.add("Shape", pictures), graph.ints(0, 1, 2), 0);
        TileGrid grid = new TileGrid(graph, tiling, extent, conv.pads());

        String transformed = transform(
                graph,
                grid.split(pictures, inputs),
                tiling.vertical().input(),
                tiling.horizontal().input(),
                inputs);
        // The tiles of a whole batch are one row of pixels, so that the weights are read once.
        String products =
                multiply(graph, graph.reshape(transformed, 1, 1, -1, tiling.products() * inputs), conv, tiling);
        String results = transform(
                graph, products, tiling.vertical().output(), tiling.horizontal().output(), outputs);
        graph.node("Transpose", grid.merge(results, outputs))
                .with("perm", new int[] {0, 3, 1, 2})
                .writing(conv.node().output());
    }

    private String multiply(GraphBuilder graph, String transformed, Convolution conv, WinogradTiling tiling) {
        String weights = graph.input(TensorSpec.of(
                graph.freshName(conv.node().output() + "/weights"),
                DataType.FLOAT32,
                (long) tiling.products() * conv.outputChannels(),
                conv.inputsPerGroup(),
                1,
                1));
        deferred.put(weights, () -> tiling.transformWeights(conv.weights()).iterator());
        String biases = graph.constant(tiling.biases(conv.bias()));
        String products = graph.node("Conv", graph.transpose(transformed, 0, 3, 1, 2), weights, biases)
                .with("group", tiling.products() * conv.groups())
                .output();
        return graph.transpose(products, 0, 2, 3, 1);
    }

    /** Applies a matrix to each of the two axes of every tile, which come just before the channels. */
    private static String transform(
            GraphBuilder graph, String tiles, Tensor vertical, Tensor horizontal, long channels) {
        String rows = graph.add(
                "MatMul",
                graph.constant(vertical),
                graph.reshape(tiles, -1, vertical.length(1), horizontal.length(1) * channels));
        return graph.add("MatMul", graph.constant(horizontal), graph.reshape(rows, -1, horizontal.length(1), channels));
    }
}
