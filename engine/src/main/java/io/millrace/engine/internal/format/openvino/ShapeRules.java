package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/** Layers that ask for a shape, or rearrange, join, repeat or pad tensors. */
final class ShapeRules {
    private ShapeRules() {}

    static void addTo(Rules rules) {
        rules.one("Broadcast", ShapeRules::broadcast);
        rules.one("Concat", op -> op.concat(op.integer("axis"), op.ins()));
        rules.one("Eye", ShapeRules::eye);
        rules.one("Pad", ShapeRules::pad);
        rules.one("Range", op -> {
            DataType type = op.output().type();
            return op.add("Range", op.single(0, type), op.single(1, type), op.single(2, type));
        });
        rules.one("Reshape", ShapeRules::reshape);
        rules.one("ShapeOf", op -> op.value(0).isFixed() ? op.ints(op.shape(0)) : op.add("Shape", op.in(0)));
        rules.many("Split", op -> op.node("Split", op.in(0))
                .with("axis", op.constant(1).getLong(0))
                .with("num_outputs", op.outputs().size())
                .outputs(op.outputs().size()));
        rules.one("Squeeze", ShapeRules::squeeze);
        rules.one("Tile", ShapeRules::tile);
        rules.one(
                "Transpose",
                op -> op.constant(1).count() == 0
                        ? op.add("Transpose", op.in(0))
                        : op.node("Transpose", op.in(0))
                                .with("perm", op.constant(1).longs())
                                .output());
        rules.one("Unsqueeze", op -> op.add("Unsqueeze", op.in(0), op.vector(1)));
        rules.many("VariadicSplit", ShapeRules::variadicSplit);
    }

    private static String reshape(NodeContext op) {
        if (op.isConstant(0)
                && op.isConstant(1)
                && op.output().isFixed()
                && op.output().rank() > 0) {
            Optional<Tensor> weights = op.graph().constantOf(op.in(0));
            if (weights.isPresent()) {
                return op.graph().constant(weights.get().reshape(op.output().shape()));
            }
        }
        GraphBuilder.Draft node = op.node("Reshape", op.in(0), op.vector(1));
        boolean mayBeEmpty = Arrays.stream(op.output().shape()).anyMatch(length -> length <= 0)
                && (!op.isConstant(1) || Arrays.stream(op.constant(1).longs()).anyMatch(length -> length == 0));
        return (mayBeEmpty && !op.flag("special_zero", false) ? node.with("allowzero", true) : node).output();
    }

    /** An axis that is longer than one stays. */
    private static String squeeze(NodeContext op) {
        if (!op.has(1) || op.constant(1).count() == 0) {
            return op.add("Squeeze", op.in(0));
        }
        long[] shape = op.shape(0);
        long[] axes = Arrays.stream(op.constant(1).longs())
                .filter(axis -> shape.length == 0 || Math.abs(shape[op.axis(0, axis)]) == 1)
                .toArray();
        boolean scalar = shape.length == 0 && op.isConstant(0);
        return scalar ? op.in(0) : op.squeeze(op.in(0), axes);
    }

    private static String broadcast(NodeContext op) {
        if (!op.choice("mode", "numpy", "bidirectional", "explicit").equals("explicit")) {
            return op.add("Expand", op.in(0), op.vector(1));
        }
        List<Long> kept = Arrays.stream(op.constant(2).longs()).boxed().toList();
        long[] inserted = LongStream.range(0, op.output().rank())
                .filter(axis -> !kept.contains(axis))
                .toArray();
        return op.add("Expand", op.unsqueeze(op.in(0), inserted), op.vector(1));
    }

    /** The inputs are the numbers of rows and columns, the diagonal, and perhaps the shape of a batch. */
    private static String eye(NodeContext op) {
        String rows = op.unsqueeze(op.count(op.single(0, DataType.INT64)), 1);
        String columns = op.count(op.single(1, DataType.INT64));
        String ones = op.add("Equal", op.add("Sub", columns, rows), op.single(2, DataType.INT64));
        String matrix = op.cast(ones, op.output().type());
        return op.has(3) ? op.add("Expand", matrix, op.concat(0, op.vector(3), op.ints(1, 1))) : matrix;
    }

    /** The shorter of the shape and the repeats gets leading ones. */
    private static String tile(NodeContext op) {
        int rank = op.output().rank();
        long missing = rank - op.length(1, 0);
        String repeats = missing == 0
                ? op.vector(1)
                : op.concat(0, op.ints(LongStream.range(0, missing).map(i -> 1).toArray()), op.vector(1));
        return op.add(
                "Tile",
                op.unsqueeze(
                        op.in(0),
                        LongStream.range(0, rank - (long) op.shape(0).length).toArray()),
                repeats);
    }

    /** One of the lengths may be -1, for what remains. */
    private static List<String> variadicSplit(NodeContext op) {
        long axis = op.constant(1).getLong(0);
        String lengths = op.vector(2);
        if (!op.isConstant(2) || Arrays.stream(op.constant(2).longs()).anyMatch(length -> length < 0)) {
            String others = op.add("ReduceSum", op.add("Max", lengths, op.ints(0)));
            String rest = op.add("Sub", op.lengthOf(op.in(0), axis), others);
            lengths = op.add("Where", op.add("Less", lengths, op.ints(0)), rest, lengths);
        }
        return op.node("Split", op.in(0), lengths)
                .with("axis", axis)
                .outputs(op.outputs().size());
    }

    private static String pad(NodeContext op) {
        String mode = op.choice("pad_mode", "constant", "edge", "reflect", "symmetric");
        if (mode.equals("symmetric")) {
            return padSymmetrically(op);
        }
        String pads = op.concat(0, op.vector(1), op.vector(2));
        GraphBuilder.Draft node = op.has(3) && mode.equals("constant")
                ? op.node("Pad", op.in(0), pads, op.single(3, op.type(0)))
                : op.node("Pad", op.in(0), pads);
        return node.with("mode", mode).output();
    }

    /** A reflection that repeats the edge, which ONNX has no mode for. */
    private static String padSymmetrically(NodeContext op) {
        long[] before = op.constant(1).longs();
        long[] after = op.constant(2).longs();
        String x = op.in(0);
        for (int axis = 0; axis < before.length; axis++) {
            op.refuseIf(before[axis] < 0 || after[axis] < 0, "negative symmetric padding");
            if (before[axis] + after[axis] > 0) {
                String head = op.reversed(op.slice(x, axis, 0, before[axis]), axis);
                String tail = op.slice(op.reversed(x, axis), axis, 0, after[axis]);
                x = op.concat(axis, head, x, tail);
            }
        }
        return x;
    }
}
