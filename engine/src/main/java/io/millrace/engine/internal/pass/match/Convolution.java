package io.millrace.engine.internal.pass.match;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A two-dimensional {@code Conv} node whose weights and bias are {@code float32} constants.
 *
 * @param weights {@code [outputs, inputs of a group, height, width]}
 * @param bias zeros where the node has none
 */
public record Convolution(Node node, Tensor weights, Tensor bias) {
    /** The runtime's NCHWc layout has blocks of up to this many channels. Other counts are padded or copied. */
    public static final int CHANNEL_BLOCK = 16;

    public static Optional<Convolution> of(Node node, GraphIndex index) {
        return index.constant(node.input(1))
                .filter(weights -> node.op().equals("Conv") && weights.rank() == 4)
                .filter(weights -> weights.type() == DataType.FLOAT32 && weights.count() > 0)
                .flatMap(weights -> (node.input(2).isEmpty()
                                ? Optional.of(Tensor.zeros(DataType.FLOAT32, weights.length(0)))
                                : index.constant(node.input(2)))
                        .map(bias -> new Convolution(node, weights, bias)));
    }

    public String input() {
        return node.input(0);
    }

    public int groups() {
        return (int) node.integer("group", 1);
    }

    public int outputChannels() {
        return weights.length(0);
    }

    public int inputsPerGroup() {
        return weights.length(1);
    }

    /** Whether the kernel is a square of this side, with stride 1 and no dilation. */
    public boolean hasUnitStride(int side) {
        return weights.length(2) == side
                && weights.length(3) == side
                && Stream.of("strides", "dilations")
                        .flatMapToLong(key -> Arrays.stream(node.integers(key)))
                        .allMatch(step -> step == 1);
    }

    /** Whether it also has one group, and padding that keeps the height and width. */
    public boolean isSizePreserving(int side) {
        return hasUnitStride(side) && groups() == 1 && Arrays.stream(pads()).allMatch(pad -> pad == side / 2);
    }

    public boolean isPadded() {
        return node.text("auto_pad", "").startsWith("SAME")
                || Arrays.stream(node.integers("pads")).anyMatch(pad -> pad > 0);
    }

    /** The padding at the top, left, bottom and right, for an odd kernel with stride 1. */
    public long[] pads() {
        long half = node.text("auto_pad", "").startsWith("SAME") ? weights.length(2) / 2 : 0;
        return node.integers("pads", half, half, half, half);
    }

    /** The weights of some output channels, without a copy. */
    public Tensor filters(int from, int to) {
        int filterBytes = weights.sizeBytes() / outputChannels();
        long[] shape = weights.shape();
        shape[0] = (long) to - from;
        return Tensor.wrap(weights.type(), weights.bytes().slice(from * filterBytes, (to - from) * filterBytes), shape);
    }

    /** Adds a node with this one's attributes and other operands. */
    public String addLike(GraphBuilder graph, String op, String... operands) {
        return graph.node(op, operands).withAttributesOf(node).output();
    }
}
