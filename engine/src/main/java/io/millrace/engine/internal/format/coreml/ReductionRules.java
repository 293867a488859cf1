package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.graph.GraphBuilder;
import java.util.List;

/** Operators that sum, rank or otherwise combine the elements along some axes. */
final class ReductionRules {
    private ReductionRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.addRenamed(
                """
                reduce_l1_norm=ReduceL1 reduce_l2_norm=ReduceL2 reduce_log_sum=ReduceLogSum reduce_max=ReduceMax
                reduce_log_sum_exp=ReduceLogSumExp reduce_mean=ReduceMean reduce_min=ReduceMin reduce_prod=ReduceProd
                reduce_sum=ReduceSum reduce_sum_square=ReduceSumSquare
                """,
                (c, op) -> reduced(c, c.node(op, c.x(), c.ints(c.axes()))));
        rules.addRenamed(
                "reduce_argmax=ArgMax reduce_argmin=ArgMin",
                (c, op) -> reduced(c, c.node(op, c.x()).with("axis", c.integer("axis", -1))));
        rules.addMultiOutput("topk", c -> top(c, c.has("k") ? c.reshape(c.value("k"), 1) : c.ints(1)));
        rules.add(
                "argsort", c -> top(c, c.lengthOf(c.x(), c.integer("axis", -1))).get(1));
        rules.add("cumsum", ReductionRules::cumulativeSum);
    }

    private static String reduced(NodeContext c, GraphBuilder.Draft node) {
        return node.with("keepdims", c.flag("keep_dims")).output();
    }

    private static List<String> top(NodeContext c, String count) {
        return c.node("TopK", c.x(), count)
                .with("axis", c.integer("axis", -1))
                .with("largest", !c.flag("ascending"))
                .outputs(2);
    }

    private static String cumulativeSum(NodeContext c) {
        return c.node("CumSum", c.x(), c.index(c.integer("axis", 0)))
                .with("exclusive", c.flag("exclusive"))
                .with("reverse", c.flag("reverse"))
                .output();
    }
}
