package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/** Layers that read a shape, or reshape, concatenate, split, repeat or pad tensors. */
final class ShapeRules {
    private ShapeRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("Broadcast", ShapeRules::broadcast);
        rules.add("Concat", c -> c.concat(c.integer("axis"), c.inputs()));
        rules.add("Eye", ShapeRules::eye);
        rules.add("Pad", ShapeRules::pad);
        rules.add("Range", c -> {
            DataType type = c.output().type();
            return c.add("Range", c.single(0, type), c.single(1, type), c.single(2, type));
        });
        rules.add("Reshape", ShapeRules::reshape);
        rules.add("ShapeOf", c -> c.value(0).isFixed() ? c.ints(c.shape(0)) : c.add("Shape", c.input(0)));
        rules.addMultiOutput("Split", c -> c.node("Split", c.input(0))
                .with("axis", c.constant(1).getLong(0))
                .with("num_outputs", c.outputs().size())
                .outputs(c.outputs().size()));
        rules.add("Squeeze", ShapeRules::squeeze);
        rules.add("Tile", ShapeRules::tile);
        rules.add(
                "Transpose",
                c -> c.constant(1).count() == 0
                        ? c.add("Transpose", c.input(0))
                        : c.node("Transpose", c.input(0))
                                .with("perm", c.constant(1).longs())
                                .output());
        rules.add("Unsqueeze", c -> c.add("Unsqueeze", c.input(0), c.vector(1)));
        rules.addMultiOutput("VariadicSplit", ShapeRules::variadicSplit);
    }

    private static String reshape(NodeContext c) {
        if (c.isConstant(0)
                && c.isConstant(1)
                && c.output().isFixed()
                && c.output().rank() > 0) {
            Optional<Tensor> weights = c.graph().constantOf(c.input(0));
            if (weights.isPresent()) {
                return c.graph().constant(weights.get().reshape(c.output().shape()));
            }
        }
        GraphBuilder.Draft node = c.node("Reshape", c.input(0), c.vector(1));
        boolean mayBeEmpty = Arrays.stream(c.output().shape()).anyMatch(length -> length <= 0)
                && (!c.isConstant(1) || Arrays.stream(c.constant(1).longs()).anyMatch(length -> length == 0));
        return (mayBeEmpty && !c.flag("special_zero", false) ? node.with("allowzero", true) : node).output();
    }

    /** An axis that is longer than one stays. */
    private static String squeeze(NodeContext c) {
        if (!c.has(1) || c.constant(1).count() == 0) {
            return c.add("Squeeze", c.input(0));
        }
        long[] shape = c.shape(0);
        long[] axes = Arrays.stream(c.constant(1).longs())
                .filter(axis -> shape.length == 0 || Math.abs(shape[c.axis(0, axis)]) == 1)
                .toArray();
        boolean scalar = shape.length == 0 && c.isConstant(0);
        return scalar ? c.input(0) : c.squeeze(c.input(0), axes);
    }

    private static String broadcast(NodeContext c) {
        if (!c.choice("mode", "numpy", "bidirectional", "explicit").equals("explicit")) {
            return c.add("Expand", c.input(0), c.vector(1));
        }
        List<Long> kept = Arrays.stream(c.constant(2).longs()).boxed().toList();
        long[] inserted = LongStream.range(0, c.output().rank())
                .filter(axis -> !kept.contains(axis))
                .toArray();
        return c.add("Expand", c.unsqueeze(c.input(0), inserted), c.vector(1));
    }

    /** The inputs are the numbers of rows and columns, the diagonal, and perhaps the shape of a batch. */
    private static String eye(NodeContext c) {
        String rows = c.unsqueeze(c.count(c.single(0, DataType.INT64)), 1);
        String columns = c.count(c.single(1, DataType.INT64));
        String ones = c.add("Equal", c.add("Sub", columns, rows), c.single(2, DataType.INT64));
        String matrix = c.cast(ones, c.output().type());
        return c.has(3) ? c.add("Expand", matrix, c.concat(0, c.vector(3), c.ints(1, 1))) : matrix;
    }

    /** The shorter of the shape and the repeats gets leading ones. */
    private static String tile(NodeContext c) {
        int rank = c.output().rank();
        long missing = rank - c.length(1, 0);
        String repeats = missing == 0
                ? c.vector(1)
                : c.concat(0, c.ints(LongStream.range(0, missing).map(i -> 1).toArray()), c.vector(1));
        return c.add(
                "Tile",
                c.unsqueeze(
                        c.input(0),
                        LongStream.range(0, rank - (long) c.shape(0).length).toArray()),
                repeats);
    }

    /** One of the lengths may be -1, for what remains. */
    private static List<String> variadicSplit(NodeContext c) {
        long axis = c.constant(1).getLong(0);
        String lengths = c.vector(2);
        if (!c.isConstant(2) || Arrays.stream(c.constant(2).longs()).anyMatch(length -> length < 0)) {
            String others = c.add("ReduceSum", c.add("Max", lengths, c.ints(0)));
            String rest = c.add("Sub", c.lengthOf(c.input(0), axis), others);
            lengths = c.add("Where", c.add("Less", lengths, c.ints(0)), rest, lengths);
        }
        return c.node("Split", c.input(0), lengths)
                .with("axis", axis)
                .outputs(c.outputs().size());
    }

    private static String pad(NodeContext c) {
        String mode = c.choice("pad_mode", "constant", "edge", "reflect", "symmetric");
        if (mode.equals("symmetric")) {
            return padSymmetrically(c);
        }
        String pads = c.concat(0, c.vector(1), c.vector(2));
        GraphBuilder.Draft node = c.has(3) && mode.equals("constant")
                ? c.node("Pad", c.input(0), pads, c.single(3, c.type(0)))
                : c.node("Pad", c.input(0), pads);
        return node.with("mode", mode).output();
    }

    /** A reflection that repeats the edge, which ONNX has no mode for. */
    private static String padSymmetrically(NodeContext c) {
        long[] before = c.constant(1).longs();
        long[] after = c.constant(2).longs();
        String x = c.input(0);
        for (int axis = 0; axis < before.length; axis++) {
            c.refuseIf(before[axis] < 0 || after[axis] < 0, "negative symmetric padding");
            if (before[axis] + after[axis] > 0) {
                String head = c.reversed(c.slice(x, axis, 0, before[axis]), axis);
                String tail = c.slice(c.reversed(x, axis), axis, 0, after[axis]);
                x = c.concat(axis, head, x, tail);
            }
        }
        return x;
    }
}
