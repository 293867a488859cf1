package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.tensor.DataType;
import java.util.List;
import java.util.Map;

/** Operators that work along axes. */
final class ReductionRules {
    private ReductionRules() {}

    static void addTo(Rules rules) {
        Map.of("Sum", "ReduceSum", "Mean", "ReduceMean", "Max", "ReduceMax", "Min", "ReduceMin", "Prod", "ReduceProd")
                .forEach((op, onnx) -> rules.add(op, (g, c) -> reduce(g, c, onnx, c.input(0))));
        rules.add(
                "EuclideanNorm",
                (g, c) -> g.map("Sqrt", reduce(g, c, "ReduceSum", ElementwiseRules.square(g, c.reals(0)))));
        rules.add("Any", (g, c) -> any(g, c, c.input(0)));
        rules.add("All", (g, c) -> g.map("Not", any(g, c, g.map("Not", c.input(0)))));
        rules.add("ArgMax", (g, c) -> position(g, c, "ArgMax"));
        rules.add("ArgMin", (g, c) -> position(g, c, "ArgMin"));
        rules.add("Softmax", (g, c) -> alongLastAxis(g, "Softmax", c.reals(0)));
        rules.add("LogSoftmax", (g, c) -> alongLastAxis(g, "LogSoftmax", c.reals(0)));
        rules.add("Cumsum", (g, c) -> g.node("CumSum", c.input(0), c.input(1))
                .with("exclusive", c.attributes().flag("exclusive"))
                .with("reverse", c.attributes().flag("reverse"))
                .value());
        rules.addSeveral("TopKV2", ReductionRules::topK);
        rules.addSeveral("Unique", (g, c) -> {
            List<Value> found = g.node("Unique", c.input(0)).with("sorted", 0).values(3);
            return List.of(found.get(0), found.get(2));
        });
    }

    private static Value reduce(TensorOps g, NodeContext c, String op, Value x) {
        return g.reduce(op, x, c.attributes().flag("keep_dims"), c.constants(1));
    }

    private static Value any(TensorOps g, NodeContext c, Value flags) {
        return g.cast(reduce(g, c, "ReduceSum", g.cast(flags, DataType.INT64)), DataType.BOOL);
    }

    private static Value position(TensorOps g, NodeContext c, String op) {
        Value x = c.input(0);
        Value kept =
                g.node(op, x.stored()).with("axis", x.storedAxis(c.constant(1))).value();
        return g.squeeze(kept.orderedAs(x), c.constant(1));
    }

    private static Value alongLastAxis(TensorOps g, String op, Value x) {
        return g.node(op, x.stored()).with("axis", x.storedAxis(-1)).value().orderedAs(x);
    }

    private static List<Value> topK(TensorOps g, NodeContext c) {
        long[] shape = c.input(0).shape();
        shape[shape.length - 1] = c.input(1).withRank(0).lengths()[0];
        return g.node("TopK", c.input(0), g.flat(c.input(1))).values(2).stream()
                .map(result -> result.withShape(shape))
                .toList();
    }
}
