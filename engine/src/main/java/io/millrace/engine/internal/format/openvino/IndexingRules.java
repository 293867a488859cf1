package io.millrace.engine.internal.format.openvino;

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

    static void addTo(Rules rules) {
        rules.one("Gather", IndexingRules::gather);
        rules.one("GatherElements", op -> op.node("GatherElements", op.in(0), indices(op))
                .with("axis", op.integer("axis"))
                .output());
        rules.one("GatherND", IndexingRules::gatherNd);
        rules.one("OneHot", IndexingRules::oneHot);
        rules.one("Reverse", IndexingRules::reverse);
        rules.one("ReverseSequence", IndexingRules::reverseSequence);
        rules.one("Roll", IndexingRules::roll);
        rules.one("ScatterElementsUpdate", IndexingRules::scatterElements);
        rules.one("ScatterNDUpdate", op -> op.node("ScatterND", op.in(0), indices(op), op.in(2))
                .with("reduction", reduction(op))
                .output());
        rules.one("ScatterUpdate", IndexingRules::scatterSlices);
        rules.one(
                "Slice",
                op -> op.add(
                        "Slice", op.in(0), op.vector(1), op.vector(2), op.has(4) ? op.vector(4) : "", op.vector(3)));
        rules.one("StridedSlice", IndexingRules::stridedSlice);
    }

    private static String indices(NodeContext op) {
        return op.in(1, DataType.INT64);
    }

    private static String gather(NodeContext op) {
        long stated = op.integer("batch_dims", 0);
        if (stated == 0) {
            return op.gather(op.in(0), indices(op), op.constant(2).getLong(0));
        }
        int batch = (int) (stated < 0 ? stated + op.rank(1) : stated);
        return op.gather(op.in(0), op.rank(0), indices(op), op.rank(1), (int) op.axes(2)[0], batch);
    }

    private static String gatherNd(NodeContext op) {
        long batch = op.integer("batch_dims", 0);
        if (op.opset() < 8 && batch > 1) {
            throw op.refuse("batch_dims");
        }
        return op.node("GatherND", op.in(0), indices(op))
                .with("batch_dims", batch)
                .output();
    }

    private static String oneHot(NodeContext op) {
        int rank = op.output().rank();
        String classes = op.single(1, DataType.INT64);
        String indices = op.in(0, DataType.INT64);
        if (op.choice("negative_indices_mode", "ignore_negative", "normalize").equals("normalize")) {
            indices = op.add("Where", op.add("Less", indices, op.index(0)), op.add("Add", indices, classes), indices);
        }
        String hot = op.oneHot(indices, classes, Math.floorMod(op.integer("axis"), rank), rank);
        return op.select(op.type(2), hot, op.in(2), op.in(3));
    }

    /** The axes are listed, or marked in a mask. */
    private static String reverse(NodeContext op) {
        long[] axes = op.choice("mode", "index", "mask").equals("index")
                ? op.axes(1)
                : LongStream.range(0, op.rank(0))
                        .filter(axis -> op.constant(1).getLong((int) axis) != 0)
                        .toArray();
        return op.reversed(op.in(0), axes);
    }

    private static String reverseSequence(NodeContext op) {
        int batch = op.axis(0, op.integer("batch_axis", 0));
        int time = op.axis(0, op.integer("seq_axis", 1));
        return op.reversedSequences(op.in(0), op.rank(0), indices(op), batch, time);
    }

    private static String roll(NodeContext op) {
        long[] axes = op.axes(2);
        String shifts = op.add("Expand", op.vector(1), op.ints(axes.length));
        String x = op.in(0);
        for (int i = 0; i < axes.length; i++) {
            String length = op.lengthOf(op.in(0), axes[i]);
            String cut = op.add("Mod", op.add("Neg", op.slice(shifts, 0, i, i + 1L)), length);
            String axis = op.ints(axes[i]);
            x = op.concat(axes[i], op.add("Slice", x, cut, length, axis), op.add("Slice", x, op.ints(0), cut, axis));
        }
        return x;
    }

    private static String scatterElements(NodeContext op) {
        String reduction = reduction(op);
        if (!reduction.equals("none") && !op.flag("use_init_val", true)) {
            throw op.refuse("use_init_val");
        }
        return op.node("ScatterElements", op.in(0), indices(op), op.in(2))
                .with("axis", op.constant(3).getLong(0))
                .with("reduction", reduction)
                .output();
    }

    private static String reduction(NodeContext op) {
        return op.choice("reduction", "none", "sum", "prod", "min", "max")
                .replace("sum", "add")
                .replace("prod", "mul");
    }

    /** Replaces whole slices along one axis, which ONNX can do along the first. */
    private static String scatterSlices(NodeContext op) {
        int rank = op.rank(0);
        int axis = (int) op.axes(3)[0];
        String shape = op.add("Shape", op.in(0));
        String updates = op.add(
                "Reshape",
                op.in(2),
                op.concat(0, op.slice(shape, 0, 0, axis), op.ints(-1), op.slice(shape, 0, axis + 1L, rank)));
        int[] first = Permutations.moving(rank, axis, 0);
        String updated = op.add(
                "ScatterND",
                op.transpose(op.in(0), first),
                op.reshape(indices(op), -1, 1),
                op.transpose(updates, first));
        return op.transpose(updated, Permutations.moving(rank, 0, axis));
    }

    private static String stridedSlice(NodeContext op) {
        long items = op.length(1, 0);
        op.refuseIf(items > Long.SIZE, "more than 64 items");
        List<Long> strides = op.has(3)
                ? Arrays.stream(op.constant(3).longs()).boxed().toList()
                : Collections.nCopies((int) items, 1L);
        return new StridedSlice(
                        strides,
                        StridedSlice.mask(op.integers("begin_mask")),
                        StridedSlice.mask(op.integers("end_mask")),
                        StridedSlice.mask(op.integers("ellipsis_mask")),
                        StridedSlice.mask(op.integers("new_axis_mask")),
                        StridedSlice.mask(op.integers("shrink_axis_mask")))
                .apply(op.graph(), op.in(0), op.vector(1), op.vector(2));
    }
}
