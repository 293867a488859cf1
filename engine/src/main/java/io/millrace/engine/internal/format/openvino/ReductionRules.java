package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.tensor.DataType;
import java.util.List;
import java.util.stream.Stream;

/** Layers that sum up, rank or search along axes. */
final class ReductionRules {
    private ReductionRules() {}

    static void addTo(Rules rules) {
        Stream.of("ReduceL1", "ReduceL2", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum")
                .forEach(type -> rules.one(type, op -> reduce(op, type, op.in(0))));
        rules.one("ReduceLogicalAnd", op -> logical(op, "ReduceMin"));
        rules.one("ReduceLogicalOr", op -> logical(op, "ReduceMax"));
        rules.one("CumSum", op -> op.node("CumSum", op.in(0), op.has(1) ? op.single(1, DataType.INT64) : op.index(0))
                .with("exclusive", op.flag("exclusive", false))
                .with("reverse", op.flag("reverse", false))
                .output());
        rules.one("NonZero", op -> op.add("NonZero", op.in(0)));
        rules.many("TopK", ReductionRules::topK);
    }

    private static String reduce(NodeContext op, String onnx, String x) {
        return op.node(onnx, x, op.vector(1))
                .with("keepdims", op.flag("keep_dims", false))
                .with("noop_with_empty_axes", true)
                .output();
    }

    private static String logical(NodeContext op, String onnx) {
        return op.cast(reduce(op, onnx, op.in(0, DataType.INT32)), DataType.BOOL);
    }

    private static List<String> topK(NodeContext op) {
        long axis = op.integer("axis");
        String count = op.vector(1);
        boolean bytes = op.type(0).bits() == Byte.SIZE;
        List<String> top = op.node("TopK", bytes ? op.in(0, DataType.INT32) : op.in(0), count)
                .with("axis", axis)
                .with("largest", op.choice("mode", "max", "min").equals("max"))
                .outputs(2);
        String indices = op.choice("sort", "value", "index", "none").equals("index")
                ? op.node("TopK", top.get(1), count)
                        .with("axis", axis)
                        .with("largest", false)
                        .outputs(2)
                        .get(0)
                : top.get(1);
        return List.of(
                bytes || !indices.equals(top.get(1))
                        ? op.node("GatherElements", op.in(0), indices)
                                .with("axis", axis)
                                .output()
                        : top.get(0),
                indices);
    }
}
