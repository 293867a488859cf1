package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.tensor.DataType;
import java.util.List;
import java.util.stream.Stream;

/** Reductions, cumulative sums, {@code TopK} and {@code NonZero}. */
final class ReductionRules {
    private ReductionRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        Stream.of("ReduceL1", "ReduceL2", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum")
                .forEach(type -> rules.add(type, c -> reduce(c, type, c.input(0))));
        rules.add("ReduceLogicalAnd", c -> logical(c, "ReduceMin"));
        rules.add("ReduceLogicalOr", c -> logical(c, "ReduceMax"));
        rules.add("CumSum", c -> c.node("CumSum", c.input(0), c.has(1) ? c.single(1, DataType.INT64) : c.index(0))
                .with("exclusive", c.flag("exclusive", false))
                .with("reverse", c.flag("reverse", false))
                .output());
        rules.add("NonZero", c -> c.add("NonZero", c.input(0)));
        rules.addMultiOutput("TopK", ReductionRules::topK);
    }

    private static String reduce(NodeContext c, String op, String x) {
        return c.node(op, x, c.vector(1))
                .with("keepdims", c.flag("keep_dims", false))
                .with("noop_with_empty_axes", true)
                .output();
    }

    private static String logical(NodeContext c, String op) {
        return c.cast(reduce(c, op, c.input(0, DataType.INT32)), DataType.BOOL);
    }

    private static List<String> topK(NodeContext c) {
        long axis = c.integer("axis");
        String count = c.vector(1);
        boolean bytes = c.type(0).bits() == Byte.SIZE;
        List<String> top = c.node("TopK", bytes ? c.input(0, DataType.INT32) : c.input(0), count)
                .with("axis", axis)
                .with("largest", c.choice("mode", "max", "min").equals("max"))
                .outputs(2);
        String indices = c.choice("sort", "value", "index", "none").equals("index")
                ? c.node("TopK", top.get(1), count)
                        .with("axis", axis)
                        .with("largest", false)
                        .outputs(2)
                        .get(0)
                : top.get(1);
        return List.of(
                bytes || !indices.equals(top.get(1))
                        ? c.node("GatherElements", c.input(0), indices)
                                .with("axis", axis)
                                .output()
                        : top.get(0),
                indices);
    }
}
