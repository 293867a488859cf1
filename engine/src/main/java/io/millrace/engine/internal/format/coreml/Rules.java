package io.millrace.engine.internal.format.coreml;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The table from an operator's name to the rule that writes it into the graph and gives its results. */
final class Rules {
    static final Rules ALL = new Rules();

    private final Map<String, Function<NodeContext, List<String>>> rules = new HashMap<>();

    private Rules() {
        ActivationRules.addTo(this);
        ArithmeticRules.addTo(this);
        ControlFlowRules.addTo(this);
        ConvolutionRules.addTo(this);
        IndexingRules.addTo(this);
        LinearRules.addTo(this);
        NormalizationRules.addTo(this);
        RecurrentRules.addTo(this);
        ReductionRules.addTo(this);
        ResizeRules.addTo(this);
        ShapeRules.addTo(this);
        BlockRules.addTo(this);
        WeightRules.addTo(this);
    }

    void add(String operator, Function<NodeContext, String> rule) {
        addSeveral(operator, rule.andThen(List::of));
    }

    /** Adds the rule of an operator with several results. */
    void addSeveral(String operator, Function<NodeContext, List<String>> rule) {
        rules.put(operator, rule);
    }

    /** Adds operators that differ from ONNX's only in name, as pairs such as {@code real_div=Div}. */
    void addRenamed(String pairs, BiFunction<NodeContext, String, String> rule) {
        Pattern.compile("(\\w+)=(\\w+)")
                .matcher(pairs)
                .results()
                .forEach(pair -> add(pair.group(1), call -> rule.apply(call, pair.group(2))));
    }

    SortedSet<String> operators() {
        return new TreeSet<>(rules.keySet());
    }

    Optional<Function<NodeContext, List<String>>> find(String operator) {
        return Optional.ofNullable(rules.get(operator));
    }
}
