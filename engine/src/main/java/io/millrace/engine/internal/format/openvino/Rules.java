package io.millrace.engine.internal.format.openvino;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/** The table from a layer's type to its rule. As in OpenVINO, the case of a type's letters does not matter. */
final class Rules {
    static final Rules ALL = new Rules();

    /** Writes a layer's operators, and gives the value of each of its outputs. */
    interface Rule {
        List<String> apply(NodeContext op);
    }

    private final Map<String, Rule> byType = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private Rules() {
        ActivationRules.addTo(this);
        ArithmeticRules.addTo(this);
        BlockRules.addTo(this);
        ControlFlowRules.addTo(this);
        ConvolutionRules.addTo(this);
        DetectionOutputRule.addTo(this);
        DetectionRules.addTo(this);
        FakeQuantizeRule.addTo(this);
        IndexingRules.addTo(this);
        NormalizationRules.addTo(this);
        PoolingRules.addTo(this);
        PriorBoxRules.addTo(this);
        RecurrentRules.addTo(this);
        ReductionRules.addTo(this);
        ResizeRules.addTo(this);
        ShapeRules.addTo(this);

        FourierRules.addTo(this);
        TypeRules.addTo(this);
    }

    /** Adds the rule of a layer with one output. */
    void one(String type, Function<NodeContext, String> rule) {
        many(type, op -> List.of(rule.apply(op)));
    }

    void many(String type, Rule rule) {
        byType.put(type, rule);
    }

    Optional<Rule> find(String type) {
        return Optional.ofNullable(byType.get(type));
    }

    SortedSet<String> types() {
        return new TreeSet<>(byType.keySet());
    }
}
