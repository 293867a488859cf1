package io.millrace.engine.internal.pass;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import java.util.List;

/** Operators whose spelling depends on the opset, or takes a constant. */
public final class Ops {
    private Ops() {}

    /** Adds a node that has the attributes of another. */
    public static String like(GraphBuilder graph, Node model, String op, List<String> operands) {
        GraphBuilder.Draft draft = graph.node(op, operands);
        model.attributes().forEach(draft::with);
        return draft.output();
    }

    public static String reshape(GraphBuilder graph, String x, long... shape) {
        return graph.add("Reshape", x, graph.ints(shape));
    }

    public static String transpose(GraphBuilder graph, String x, int... order) {
        return graph.node("Transpose", x).with("perm", order).output();
    }

    public static String concat(GraphBuilder graph, int axis, List<String> parts) {
        return graph.node("Concat", parts).with("axis", axis).output();
    }

    public static String gather(GraphBuilder graph, String x, String indices, int axis) {
        return graph.node("Gather", x, indices).with("axis", axis).output();
    }

    /** Reduces one axis to length one. */
    public static String reduce(GraphBuilder graph, String op, String x, long axis) {
        return graph.opset() >= (op.equals("ReduceSum") ? 13 : 18)
                ? graph.add(op, x, graph.ints(axis))
                : graph.node(op, x).with("axes", new long[] {axis}).output();
    }

    /** Softmax along one axis, in steps that each run along the axes after it. */
    public static String softmax(GraphBuilder graph, String x, int axis) {
        String powers = graph.add("Exp", graph.add("Sub", x, reduce(graph, "ReduceMax", x, axis)));
        return graph.add("Div", powers, reduce(graph, "ReduceSum", powers, axis));
    }

    /** Where the start or end of a slice falls: a negative one counts from the end, and one outside is clamped. */
    public static int position(long index, int length) {
        return (int) Math.max(0, Math.min(length, index < 0 ? index + length : index));
    }
}
