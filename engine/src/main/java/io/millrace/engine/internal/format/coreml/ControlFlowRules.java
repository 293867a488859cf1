package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.internal.format.ComputeType;
import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Branches and loops, and the operators that end a classifier or a detector. */
final class ControlFlowRules {
    private ControlFlowRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.addMultiOutput("cond", ControlFlowRules::branch);
        rules.addMultiOutput("while_loop", ControlFlowRules::loop);
        rules.addMultiOutput("classify", ControlFlowRules::classify);
        rules.addMultiOutput("non_maximum_suppression", ControlFlowRules::suppress);
    }

    private static List<String> branch(NodeContext c) {
        return c.node("If", c.value("pred"))
                .with("then_branch", subgraph(c, 0))
                .with("else_branch", subgraph(c, 1))
                .outputs(c.resultCount());
    }

    private static Graph subgraph(NodeContext c, int index) {
        GraphBuilder subgraph = c.graph().subgraph();
        c.translate(index, subgraph, List.of()).forEach(result -> subgraph.output(result.name()));
        return subgraph.build();
    }

    /**
     * ONNX's {@code Loop} takes its first condition as an input and the later ones from its body, so the condition
     * block is converted twice. A loop inside a condition would double that at each level, and is refused.
     */
    private static List<String> loop(NodeContext c) {
        c.refuseIf(c.block(0).contains("while_loop"), "a loop in its condition");
        GraphBuilder body = c.graph().subgraph();
        body.input(TensorSpec.of(body.freshName("loop/turn"), DataType.INT64));
        body.input(TensorSpec.of(body.freshName("loop/going"), DataType.BOOL));
        List<TensorSpec> carried = c.block(1).inputs().stream()
                .map(input ->
                        new TensorSpec(body.freshName("loop/carried"), ComputeType.of(input.type()), input.axes()))
                .toList();
        carried.forEach(body::input);
        List<TensorSpec> next = c.translate(1, body, carried);
        body.output(condition(c, body, next));
        next.forEach(result -> body.output(result.name()));
        List<String> inputs = new ArrayList<>(List.of("", condition(c, c.graph(), c.specs("loop_vars"))));
        inputs.addAll(c.values("loop_vars"));
        return c.node("Loop", inputs).with("body", body.build()).outputs(c.resultCount());
    }

    private static String condition(NodeContext c, GraphBuilder graph, List<TensorSpec> carried) {
        return graph.add("Reshape", c.translate(0, graph, carried).get(0).name(), graph.ints());
    }

    /** ONNX outputs must be tensors, so the label becomes its index, and the dictionary a vector of probabilities. */
    private static List<String> classify(NodeContext c) {
        c.state().label(c.texts("classes"));
        String probabilities = c.value("probabilities");
        return List.of(
                c.node("ArgMax", probabilities)
                        .with("axis", -1)
                        .with("keepdims", 0)
                        .output(),
                probabilities);
    }

    /** From iOS 17 there is no score threshold, and the boxes lie along the last axis. */
    private static List<String> suppress(NodeContext c) {
        c.refuseIf(c.shape("boxes")[0] != 1, "a batch of several pictures");
        boolean older = c.has("score_threshold");
        UnaryOperator<String> transposeIfNeeded = matrix -> older ? matrix : c.add("Transpose", matrix);
        String first = c.ints(0);
        String boxes = transposeIfNeeded.apply(c.add("Squeeze", c.value("boxes"), first));
        String scores = transposeIfNeeded.apply(c.add("Squeeze", c.value("scores"), first));
        long rows = c.integer("max_boxes");
        NonMaxSuppression suppression = new NonMaxSuppression(c.graph(), c.flag("per_class_suppression"), rows, rows);
        String kept = suppression.kept(
                boxes, scores, c.value("iou_threshold"), c.scalar(c.real("score_threshold", -Float.MAX_VALUE)));
        return List.of(
                c.add("Unsqueeze", transposeIfNeeded.apply(suppression.rows(boxes, kept)), first),
                c.add("Unsqueeze", transposeIfNeeded.apply(suppression.rows(scores, kept)), first),
                c.add("Unsqueeze", suppression.padded(kept, c.index(-1)), first),
                c.add("Shape", kept));
    }
}
