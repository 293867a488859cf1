package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.format.StridedSlice;
import io.millrace.engine.internal.graph.Permutations;
import io.millrace.engine.tensor.DataType;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;

/** Layers that read or write elements by their positions. */
final class IndexingRules {
    private IndexingRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("Gather", IndexingRules::gather);
        rules.add("GatherElements", c -> c.node("GatherElements", c.input(0), indices(c))
                .with("axis", c.integer("axis"))
                .output());
        rules.add("GatherND", IndexingRules::gatherNd);
        rules.add("OneHot", IndexingRules::oneHot);
        rules.add("Reverse", IndexingRules::reverse);
        rules.add("ReverseSequence", IndexingRules::reverseSequence);
        rules.add("Roll", IndexingRules::roll);
        rules.add("ScatterElementsUpdate", IndexingRules::scatterElements);
        rules.add("ScatterNDUpdate", c -> c.node("ScatterND", c.input(0), indices(c), c.input(2))
                .with("reduction", reduction(c))
                .output());
        rules.add("ScatterUpdate", IndexingRules::scatterSlices);
        rules.add(
                "Slice",
                c -> c.add("Slice", c.input(0), c.vector(1), c.vector(2), c.has(4) ? c.vector(4) : "", c.vector(3)));
        rules.add("StridedSlice", IndexingRules::stridedSlice);
    }

    private static String indices(NodeContext c) {
        return c.input(1, DataType.INT64);
    }

    private static String gather(NodeContext c) {
        long stated = c.integer("batch_dims", 0);
        if (stated == 0) {
            return c.gather(c.input(0), indices(c), c.constant(2).getLong(0));
        }
        int batch = (int) (stated < 0 ? stated + c.rank(1) : stated);
        return c.gather(c.input(0), c.rank(0), indices(c), c.rank(1), (int) c.axes(2)[0], batch);
    }

    private static String gatherNd(NodeContext c) {
        long batch = c.integer("batch_dims", 0);
        if (c.opset() < 8 && batch > 1) {
            throw c.refuse("batch_dims");
        }
        return c.node("GatherND", c.input(0), indices(c))
                .with("batch_dims", batch)
                .output();
    }

    private static String oneHot(NodeContext c) {
        int rank = c.output().rank();
        String classes = c.single(1, DataType.INT64);
        String indices = c.input(0, DataType.INT64);
        if (c.choice("negative_indices_mode", "ignore_negative", "normalize").equals("normalize")) {
            indices = c.add("Where", c.add("Less", indices, c.index(0)), c.add("Add", indices, classes), indices);
        }
        String hot = c.oneHot(indices, classes, Math.floorMod(c.integer("axis"), rank), rank);
        return c.select(c.type(2), hot, c.input(2), c.input(3));
    }

    /** The axes are listed, or marked in a mask. */
    private static String reverse(NodeContext c) {
        long[] axes = c.choice("mode", "index", "mask").equals("index")
                ? c.axes(1)
                : LongStream.range(0, c.rank(0))
                        .filter(axis -> c.constant(1).getLong((int) axis) != 0)
                        .toArray();
        return c.reversed(c.input(0), axes);
    }

    private static String reverseSequence(NodeContext c) {
        int batch = c.axis(0, c.integer("batch_axis", 0));
        int time = c.axis(0, c.integer("seq_axis", 1));
        return c.reversedSequences(c.input(0), c.rank(0), indices(c), batch, time);
    }

    private static String roll(NodeContext c) {
        long[] axes = c.axes(2);
        String shifts = c.add("Expand", c.vector(1), c.ints(axes.length));
        String x = c.input(0);
        for (int i = 0; i < axes.length; i++) {
            String length = c.lengthOf(c.input(0), axes[i]);
            String cut = c.add("Mod", c.add("Neg", c.slice(shifts, 0, i, i + 1L)), length);
            String axis = c.ints(axes[i]);
            x = c.concat(axes[i], c.add("Slice", x, cut, length, axis), c.add("Slice", x, c.ints(0), cut, axis));
        }
        return x;
    }

    private static String scatterElements(NodeContext c) {
        String reduction = reduction(c);
        if (!reduction.equals("none") && !c.flag("use_init_val", true)) {
            throw c.refuse("use_init_val");
        }
        return c.node("ScatterElements", c.input(0), indices(c), c.input(2))
                .with("axis", c.constant(3).getLong(0))
                .with("reduction", reduction)
                .output();
    }

    private static String reduction(NodeContext c) {
        return c.choice("reduction", "none", "sum", "prod", "min", "max")
                .replace("sum", "add")
                .replace("prod", "mul");
    }

    /** Replaces whole slices along one axis, which ONNX can do along the first. */
    private static String scatterSlices(NodeContext c) {
        int rank = c.rank(0);
        int axis = (int) c.axes(3)[0];
        String shape = c.add("Shape", c.input(0));
        String updates = c.add(
                "Reshape",
                c.input(2),
                c.concat(0, c.slice(shape, 0, 0, axis), c.ints(-1), c.slice(shape, 0, axis + 1L, rank)));
        int[] first = Permutations.moving(rank, axis, 0);
        String updated = c.add(
                "ScatterND", c.transpose(c.input(0), first), c.reshape(indices(c), -1, 1), c.transpose(updates, first));
        return c.transpose(updated, Permutations.moving(rank, 0, axis));
    }

    private static String stridedSlice(NodeContext c) {
        long items = c.length(1, 0);
        c.refuseIf(items > Long.SIZE, "more than 64 items");
        List<Long> strides =
                c.has(3) ? Arrays.stream(c.constant(3).longs()).boxed().toList() : Collections.nCopies((int) items, 1L);
        return new StridedSlice(
                        strides,
                        StridedSlice.mask(c.integers("begin_mask")),
                        StridedSlice.mask(c.integers("end_mask")),
                        StridedSlice.mask(c.integers("ellipsis_mask")),
                        StridedSlice.mask(c.integers("new_axis_mask")),
                        StridedSlice.mask(c.integers("shrink_axis_mask")))
                .apply(c.graph(), c.input(0), c.vector(1), c.vector(2));
    }
}
