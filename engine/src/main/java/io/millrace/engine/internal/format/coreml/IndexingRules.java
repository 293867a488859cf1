package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.format.StridedSlice;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Slicing, gathering and scattering. */
final class IndexingRules {
    private static final Map<String, String> REDUCTIONS = Map.of(
            "update", "none", "add", "add", "sub", "add", "mul", "mul", "div", "mul", "max", "max", "min", "min");

    private IndexingRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("slice_by_index", c -> slice(c, c.x()));
        rules.add("slice_by_size", IndexingRules::sliceBySize);
        rules.add("slice_update", IndexingRules::updateSlice);
        rules.add("reverse", c -> c.reversed(c.x(), c.axes()));
        rules.add("reverse_sequence", IndexingRules::reverseSequence);
        rules.add("sliding_windows", IndexingRules::windows);
        rules.add("band_part", IndexingRules::band);
        rules.add("gather", IndexingRules::gather);
        rules.add("gather_along_axis", c -> picking(c, "GatherElements")
                .with("axis", c.integer("axis", 0))
                .output());
        rules.add("gather_nd", c -> picking(c, "GatherND")
                .with("batch_dims", c.integer("batch_dims", 0))
                .output());
        rules.add("scatter", IndexingRules::scatter);
        rules.add("scatter_along_axis", c -> scatterAlongAxis(c, indices(c)));
        rules.add("scatter_nd", c -> scattering(c, "ScatterND", indices(c)).output());
        rules.add("non_zero", c -> c.add("Transpose", c.add("NonZero", c.x())));
        rules.add("one_hot", IndexingRules::oneHot);
    }

    private static String slice(NodeContext c, String x) {
        List<Long> strides =
                Arrays.stream(c.integers("stride", c.rank(), 1)).boxed().toList();
        long openBegin = mask(c, "begin_mask");
        long squeezed = mask(c, "squeeze_mask");
        String begin = c.value("begin");
        if ((openBegin & squeezed) != 0) {
            begin = c.add(
                    "Mul",
                    begin,
                    c.ints(Arrays.stream(c.integers("begin_mask"))
                            .map(open -> 1 - open)
                            .toArray()));
        }
        return new StridedSlice(strides, openBegin, mask(c, "end_mask"), 0, 0, squeezed)
                .apply(c.graph(), x, begin, c.value("end"));
    }

    private static long mask(NodeContext c, String key) {
        return StridedSlice.mask(c.integers(key, c.rank(), 0));
    }

    /** A size of -1 means "to the end". So does a negative begin whose size reaches the end. */
    private static String sliceBySize(NodeContext c) {
        String begin = c.value("begin");
        String end = c.add("Add", begin, c.value("size"));
        String zero = c.ints(0);
        String reachesEnd = c.add("And", c.add("Less", begin, zero), c.add("GreaterOrEqual", end, zero));
        String open = c.add("Or", c.add("Less", c.value("size"), zero), reachesEnd);
        return c.add("Slice", c.x(), begin, c.add("Where", open, c.ints(Long.MAX_VALUE), end));
    }

    /** Applies the slice to a tensor of flat indices, and scatters the update to the indices that remain. */
    private static String updateSlice(NodeContext c) {
        String shape = c.add("Shape", c.x());
        String all = c.count(c.node("ReduceProd", shape).with("keepdims", 0).output());
        String positions = slice(c, c.add("Reshape", all, shape));
        String flat = c.ints(-1);
        String updated = c.add(
                "ScatterElements",
                c.add("Reshape", c.x(), flat),
                c.add("Reshape", positions, flat),
                c.add("Reshape", c.value("update"), flat));
        return c.add("Reshape", updated, shape);
    }

    private static String reverseSequence(NodeContext c) {
        int batch = c.axis(c.integer("batch_axis", 0), c.rank());
        int time = c.axis(c.integer("seq_axis", 0), c.rank());
        return c.reversedSequences(c.x(), c.rank(), c.value("lengths"), batch, time);
    }

    private static String windows(NodeContext c) {
        int axis = c.axis(c.integer("axis"), c.rank());
        String length = c.add("Gather", c.add("Shape", c.x()), c.index(axis));
        String starts = c.add(
                "Range",
                c.index(0),
                c.add("Sub", length, c.index(c.integer("size") - 1)),
                c.index(c.integer("stride", 1)));
        String positions = c.add("Add", c.unsqueeze(starts, 1), c.count(c.value("size")));
        return c.gather(c.x(), positions, axis);
    }

    private static String band(NodeContext c) {
        long lower = c.integer("lower", -1);
        long upper = c.integer("upper", -1);
        String x = lower < 0 ? c.x() : c.add("Trilu", c.x(), c.index(-lower));
        return upper < 0
                ? x
                : c.node("Trilu", x, c.index(upper)).with("upper", 0).output();
    }

    private static String gather(NodeContext c) {
        long axis = c.integer("axis", 0);
        int batch = Math.toIntExact(c.integer("batch_dims", 0));
        return batch == 0
                ? c.gather(c.x(), indices(c), axis)
                : c.gather(c.x(), c.rank(), indices(c), c.shape("indices").length, c.axis(axis, c.rank()), batch);
    }

    private static GraphBuilder.Draft picking(NodeContext c, String op) {
        return c.node(op, c.x(), indices(c));
    }

    private static String scatter(NodeContext c) {
        int rank = c.shape("data").length;
        int axis = c.axis(c.integer("axis", 0), rank);
        String along = c.ints(
                IntStream.range(0, rank).mapToLong(i -> i == axis ? -1 : 1).toArray());
        return scatterAlongAxis(
                c, c.add("Expand", c.add("Reshape", indices(c), along), c.add("Shape", c.value("updates"))));
    }

    private static String scatterAlongAxis(NodeContext c, String indices) {
        return scattering(c, "ScatterElements", indices)
                .with("axis", c.integer("axis", 0))
                .output();
    }

    private static GraphBuilder.Draft scattering(NodeContext c, String op, String indices) {
        String updates =
                switch (c.text("mode", "add")) {
                    case "sub" -> c.add("Neg", c.value("updates"));
                    case "div" -> c.add("Reciprocal", c.value("updates"));
                    default -> c.value("updates");
                };
        return c.node(op, c.value("data"), indices, updates).with("reduction", c.choice("mode", "add", REDUCTIONS));
    }

    private static String oneHot(NodeContext c) {
        int rank = c.shape("indices").length + 1;
        String hot = c.oneHot(indices(c), c.value("one_hot_vector_size"), c.axis(c.integer("axis", -1), rank), rank);
        return c.select(c.result().type(), hot, c.scalar(c.real("on_value", 1)), c.scalar(c.real("off_value", 0)));
    }

    private static String indices(NodeContext c) {
        return c.value("indices", DataType.INT64);
    }
}
