package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.graph.GraphBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Operators that make tensors, or that reshape, join and split them. */
final class ShapeRules {
    private ShapeRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("identity", NodeContext::x);
        rules.add("shape", c -> c.add("Shape", c.x()));
        rules.add("reshape", ShapeRules::reshape);
        rules.add("reshape_like", ShapeRules::reshapeLike);
        rules.add(
                "flatten2d",
                c -> c.node("Flatten", c.x()).with("axis", c.integer("axis", 1)).output());
        rules.add("expand_dims", c -> c.unsqueeze(c.x(), c.integers("axes")));
        rules.add("squeeze", ShapeRules::squeeze);
        rules.add("transpose", ShapeRules::transpose);
        rules.add("tile", c -> c.add("Tile", c.x(), c.value("reps")));
        rules.add("pad", ShapeRules::pad);
        rules.add("concat", ShapeRules::concat);
        rules.add("stack", c -> stack(c, c.integer("axis")));
        rules.addMultiOutput("split", ShapeRules::split);
        rules.add("fill", c -> fill(c, c.value("shape")));
        rules.add("fill_like", c -> fill(c, c.add("Shape", c.value("ref_tensor"))));
        rules.add("range_1d", c -> c.add("Range", bound(c, "start"), bound(c, "end"), bound(c, "step")));
    }

    /** A 0 copies the input's dimension. Core ML aligns the two shapes at the last axis, and ONNX at the first. */
    private static String reshape(NodeContext c) {
        int rank = c.result().rank();
        boolean copies = c.graph()
                .constantOf(c.value("shape"))
                .filter(shape -> Arrays.stream(shape.longs()).anyMatch(length -> length == 0))
                .isPresent();
        if (!copies || rank == c.rank()) {
            return c.add("Reshape", c.x(), c.value("shape"));
        }
        String lengths = c.add("Pad", c.add("Shape", c.x()), c.ints((long) rank - c.rank(), 0), c.index(1));
        return c.add(
                "Reshape",
                c.x(),
                c.add("Where", c.add("Equal", c.value("shape"), c.ints(0)), lengths, c.value("shape")));
    }

    private static String reshapeLike(NodeContext c) {
        List<String> references = c.values("ref_tensors");
        List<String> parts = new ArrayList<>();
        for (int i = 0; i < references.size(); i++) {
            parts.add(c.node("Shape", references.get(i))
                    .with("start", c.tensors("begins").get(i).getLong(0))
                    .with(
                            "end",
                            c.tensors("end_masks").get(i).getLong(0) != 0
                                    ? Integer.MAX_VALUE
                                    : c.tensors("ends").get(i).getLong(0))
                    .output());
        }
        return c.add("Reshape", c.x(), c.concat(0, parts));
    }

    /** An axis that is known to be longer than one stays, as in PyTorch. */
    private static String squeeze(NodeContext c) {
        long[] shape = c.shape("x");
        long[] axes = Arrays.stream(c.axes())
                .filter(axis -> shape[(int) axis] == 1 || (shape[(int) axis] < 0 && c.has("axes")))
                .toArray();
        return c.squeeze(c.x(), axes);
    }

    private static String transpose(NodeContext c) {
        int[] order = Arrays.stream(c.integers("perm"))
                .mapToInt(axis -> c.axis(axis, c.rank()))
                .toArray();
        return c.transpose(c.x(), order);
    }

    /** Core ML lists a begin and an end for each of the last axes; ONNX wants all the beginnings first. */
    private static String pad(NodeContext c) {
        int rank = c.rank();
        long given = c.shape("pad")[0];
        String pairs = c.add("Pad", c.value("pad"), c.ints(given < 0 ? 0 : 2L * rank - given, 0));
        String pads = c.add(
                "Gather",
                pairs,
                c.ints(LongStream.range(0, 2L * rank)
                        .map(i -> i % rank * 2 + i / rank)
                        .toArray()));
        return c.node("Pad", c.x(), pads, c.scalar(c.real("constant_val", 0)))
                .with(
                        "mode",
                        c.choice(
                                "mode",
                                "constant",
                                Map.of("constant", "constant", "reflect", "reflect", "replicate", "edge")))
                .output();
    }

    /** Scalar inputs, usually the dimensions of a shape, are concatenated into a vector. */
    private static String concat(NodeContext c) {
        if (!c.flag("interleave")) {
            List<String> parts = c.specs("values").stream()
                    .map(part -> part.rank() == 0 ? c.unsqueeze(part.name(), 0) : part.name())
                    .toList();
            return c.concat(c.integer("axis"), parts);
        }
        int rank = c.shape("values").length;
        int axis = c.axis(c.integer("axis"), rank);
        long[] factors = IntStream.range(0, rank)
                .mapToLong(i -> i == axis ? c.values("values").size() : 1)
                .toArray();
        return c.add("Reshape", stack(c, axis + 1L), c.add("Mul", c.add("Shape", c.value("values")), c.ints(factors)));
    }

    private static String stack(NodeContext c, long axis) {
        return c.concat(
                axis,
                c.values("values").stream().map(part -> c.unsqueeze(part, axis)).toList());
    }

    private static List<String> split(NodeContext c) {
        GraphBuilder.Draft node = c.has("split_sizes")
                ? c.node("Split", c.x(), c.value("split_sizes"))
                : c.node("Split", c.x()).with("num_outputs", c.resultCount());
        return node.with("axis", c.integer("axis")).outputs(c.resultCount());
    }

    private static String fill(NodeContext c, String shape) {
        return c.add("Expand", c.has("value") ? c.value("value") : c.scalar(0), shape);
    }

    private static String bound(NodeContext c, String key) {
        return c.shape(key).length == 0 ? c.value(key) : c.add("Squeeze", c.value(key));
    }
}
