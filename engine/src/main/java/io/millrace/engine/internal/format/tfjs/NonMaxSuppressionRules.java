package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.List;

/**
 * Non-maximum suppression. The inputs are boxes, scores, the maximum count, the IoU and score thresholds, and sigma.
 */
final class NonMaxSuppressionRules {
    private static final Value NO_SCORE = Value.real(Double.NEGATIVE_INFINITY);

    private NonMaxSuppressionRules() {}

    static void addTo(RuleTable<NodeContext, Operand> rules) {
        rules.add("NonMaxSuppression", c -> hard(c, Value.real(c.attributes().real("iou_threshold", 0.5f)), NO_SCORE));
        rules.add("NonMaxSuppressionV2", c -> hard(c, c.floats(3), NO_SCORE));
        rules.add("NonMaxSuppressionV3", c -> hard(c, c.floats(3), c.floats(4)));
        rules.addMultiOutput("NonMaxSuppressionV4", c -> {
            Value kept = hard(c, c.floats(3), c.floats(4));
            return List.of(padded(c, kept), c.length(kept, 0));
        });
        rules.addMultiOutput("NonMaxSuppressionV5", c -> {
            List<Operand> kept = ControlFlow.choose(c, c.apply("Greater", c.floats(5), 0), (inner, soft) -> {
                if (soft) {
                    return soft(c.inside(inner));
                }
                Value indices = hard(c.inside(inner), c.floats(3), c.floats(4));
                return List.of(indices, inner.gather(c.floats(1), indices, 0));
            });
            Value indices = NodeContext.tensor(kept.get(0));
            return List.of(padded(c, indices), padded(c, NodeContext.tensor(kept.get(1))), c.length(indices, 0));
        });
    }

    private static Value hard(NodeContext c, Value overlap, Value leastScore) {
        Value boxes = c.unsqueeze(c.floats(0), 0);
        Value scores = c.unsqueeze(c.unsqueeze(c.floats(1), 0), 0);
        Value triples = c.node(
                        "NonMaxSuppression", boxes, scores, c.flat(c.input(2)), c.flat(overlap), c.flat(leastScore))
                .value();
        return c.gather(triples.withShape(Value.DYNAMIC, 3), Value.integer(2), 1);
    }

    private static Value padded(NodeContext c, Value kept) {
        if (!c.attributes().flag("pad_to_max_output_size")) {
            return kept;
        }
        Value paddings = c.vector(Value.integer(0), c.map("Sub", c.input(2), c.length(kept, 0)));
        return c.pad(kept, paddings, "constant", Value.ABSENT)
                .withShape(c.input(2).withRank(0).lengths());
    }

    /** Soft-NMS: each kept box lowers the scores of the boxes that it overlaps. Returns the kept indices and scores. */
    private static List<Operand> soft(NodeContext c) {
        List<Operand> initial = List.of(Value.ints(), Value.of(Tensor.zeros(DataType.FLOAT32, 0)), c.floats(1));
        Value boxes = c.floats(0);
        Value most = c.input(2);
        Value mostOverlap = c.floats(3);
        Value leastScore = c.floats(4);
        Value decay = c.map("Div", Value.real(-0.5), c.floats(5));
        return ControlFlow.loop(c, initial, i -> false, new ControlFlow.LoopParts() {
                    @Override
                    public Value condition(TensorOps g, List<Operand> state) {
                        Value best =
                                g.reduce("ReduceMax", g.vector(NodeContext.tensor(state.get(2)), NO_SCORE), false, 0);
                        return g.map(
                                "And",
                                g.map("Less", g.length(NodeContext.tensor(state.get(0)), 0), most),
                                g.map("Greater", best, leastScore));
                    }

                    @Override
                    public List<Operand> next(TensorOps g, List<Operand> state) {
                        Value scores = NodeContext.tensor(state.get(2));
                        Value best = g.node("ArgMax", scores).value();
                        Value overlap = overlap(g, boxes, g.gather(boxes, best, 0));
                        Value weight = g.map("Exp", g.map("Mul", decay, ElementwiseRules.square(g, overlap)));
                        Value gone = g.map(
                                "Or",
                                g.map("Greater", overlap, mostOverlap),
                                g.map("Equal", g.count(g.length(scores, 0)), best));
                        return List.of(
                                g.vector(NodeContext.tensor(state.get(0)), best),
                                g.vector(NodeContext.tensor(state.get(1)), g.gather(scores, best, 0)),
                                g.select(gone, NO_SCORE, g.map("Mul", scores, weight)));
                    }
                })
                .subList(0, 2);
    }

    /** Intersection over union. A box is any two opposite corners. */
    private static Value overlap(TensorOps g, Value boxes, Value box) {
        Value shared = area(
                g,
                g.map("Max", corner(g, "Min", boxes), corner(g, "Min", box)),
                g.map("Min", corner(g, "Max", boxes), corner(g, "Max", box)));
        Value both = g.map(
                "Add",
                area(g, corner(g, "Min", boxes), corner(g, "Max", boxes)),
                area(g, corner(g, "Min", box), corner(g, "Max", box)));
        return g.map("Div", shared, g.apply("Max", g.map("Sub", both, shared), Float.MIN_NORMAL));
    }

    private static Value corner(TensorOps g, String which, Value boxes) {
        return g.map(which, g.gather(boxes, Value.ints(0, 1), 1), g.gather(boxes, Value.ints(2, 3), 1));
    }

    private static Value area(TensorOps g, Value low, Value high) {
        return g.reduce("ReduceProd", g.map("Relu", g.map("Sub", high, low)), false, 1);
    }
}
