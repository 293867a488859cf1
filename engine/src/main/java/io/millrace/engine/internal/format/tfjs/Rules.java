package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.UnsupportedFeatures;
import io.millrace.engine.tensor.DataType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The table from TensorFlow's operators to their rules. Names that share a rule are given with spaces between. */
final class Rules {
    static final Rules ALL = new Rules();

    /** The values that the rules take for attributes that are text, whichever operator has them. */
    private static final Map<String, List<String>> CHOICES = Map.of(
            "padding", List.of("SAME", "VALID", "EXPLICIT"),
            "data_format", List.of("NHWC", "NCHW", "NDHWC", "NCDHW"),
            "mode", List.of("REFLECT", "SYMMETRIC"),
            "method", List.of("bilinear", "nearest"),
            "fused_ops", FusedOps.STEPS);

    /** Nodes that get their values from outside the graph. */
    private static final List<String> SOURCES = List.of("Const", "Placeholder", GraphFunction.PARAMETER);

    /** Attributes that name the type of a tensor that an operator makes. */
    private static final List<String> TYPES = List.of("dtype", "DstT", "element_dtype");

    private final Map<String, BiFunction<TensorOps, NodeContext, List<? extends Operand>>> rules = new HashMap<>();

    private Rules() {
        ElementwiseRules.addTo(this);
        ReductionRules.addTo(this);
        LayerRules.addTo(this);
        ConvolutionRules.addTo(this);
        ShapeRules.addTo(this);
        IndexingRules.addTo(this);
        ImageRules.addTo(this);
        NonMaxSuppressionRules.addTo(this);
        FourierRules.addTo(this);
        TensorListRules.addTo(this);
        ControlFlowRules.addTo(this);
    }

    void add(String ops, BiFunction<TensorOps, NodeContext, Operand> rule) {
        addSeveral(ops, (g, c) -> List.of(rule.apply(g, c)));
    }

    /** Adds a rule that gives any number of outputs. */
    void addSeveral(String ops, BiFunction<TensorOps, NodeContext, List<? extends Operand>> rule) {
        Stream.of(ops.split(" ")).forEach(op -> rules.put(op, rule));
    }

    SortedSet<String> operators() {
        return new TreeSet<>(rules.keySet());
    }

    /** Notes all that can be seen to be unsupported without knowing the node's inputs. */
    void check(Wire.NodeDef node, UnsupportedFeatures unsupported) {
        if (!rules.containsKey(node.getOp()) && !SOURCES.contains(node.getOp())) {
            unsupported.add(node.getOp(), node.getName());
            return;
        }
        Attributes attributes = new Attributes(node);
        CHOICES.forEach((key, choices) -> {
            List<String> values = new ArrayList<>(attributes.texts(key));
            values.add(attributes.text(key, choices.get(0)));
            values.stream()
                    .filter(value -> !choices.contains(value))
                    .forEach(value ->
                            unsupported.add(node.getOp() + " with " + key + " '" + value + "'", node.getName()));
        });
        TYPES.stream()
                .filter(key -> attributes.type(key) == DataType.UNDEFINED)
                .forEach(key -> unsupported.add(node.getOp() + " of type " + attributes.wireType(key), node.getName()));
    }

    List<Operand> apply(NodeContext call) {
        BiFunction<TensorOps, NodeContext, List<? extends Operand>> rule =
                rules.get(call.node().getOp());
        if (rule == null) {
            throw new ModelException("nothing gives it a value");
        }
        return List.copyOf(rule.apply(call.scope().ops(), call));
    }
}
