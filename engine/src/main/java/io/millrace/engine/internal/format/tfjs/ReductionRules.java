package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.tensor.DataType;
import java.util.List;

/** Operators that work along axes. */
final class ReductionRules {
    private ReductionRules() {}

    static void addTo(RuleTable<NodeContext, Operand> rules) {
        rules.addRenamed(
                "Sum=ReduceSum Mean=ReduceMean Max=ReduceMax Min=ReduceMin Prod=ReduceProd",
                (c, op) -> reduce(c, op, c.input(0)));
        rules.add("EuclideanNorm", c -> c.map("Sqrt", reduce(c, "ReduceSum", ElementwiseRules.square(c, c.floats(0)))));
        rules.add("Any", c -> any(c, c.input(0)));
        rules.add("All", c -> c.map("Not", any(c, c.map("Not", c.input(0)))));
        rules.add("ArgMax", c -> position(c, "ArgMax"));
        rules.add("ArgMin", c -> position(c, "ArgMin"));
        rules.add("Softmax", c -> alongLastAxis(c, "Softmax", c.floats(0)));
        rules.add("LogSoftmax", c -> alongLastAxis(c, "LogSoftmax", c.floats(0)));
        rules.add("Cumsum", c -> c.node("CumSum", c.input(0), c.input(1))
                .with("exclusive", c.attributes().flag("exclusive"))
                .with("reverse", c.attributes().flag("reverse"))
                .value());
        rules.addMultiOutput("TopKV2", ReductionRules::topK);
        rules.addMultiOutput("Unique", c -> {
            List<Value> found = c.node("Unique", c.input(0)).with("sorted", 0).values(3);
            return List.of(found.get(0), found.get(2));
        });
    }

    private static Value reduce(NodeContext c, String op, Value x) {
        return c.reduce(op, x, c.attributes().flag("keep_dims"), c.constants(1));
    }

    private static Value any(NodeContext c, Value flags) {
        return c.cast(reduce(c, "ReduceSum", c.cast(flags, DataType.INT64)), DataType.BOOL);
    }

    private static Value position(NodeContext c, String op) {
        Value x = c.input(0);
        Value kept =
                c.node(op, x.stored()).with("axis", x.storedAxis(c.constant(1))).value();
        return c.squeeze(kept.orderedAs(x), c.constant(1));
    }

    private static Value alongLastAxis(TensorOps g, String op, Value x) {
        return g.node(op, x.stored()).with("axis", x.storedAxis(-1)).value().orderedAs(x);
    }

    private static List<Value> topK(NodeContext c) {
        long[] shape = c.input(0).shape();
        shape[shape.length - 1] = c.input(1).withRank(0).lengths()[0];
        return c.node("TopK", c.input(0), c.flat(c.input(1))).values(2).stream()
                .map(result -> result.withShape(shape))
                .toList();
    }
}
