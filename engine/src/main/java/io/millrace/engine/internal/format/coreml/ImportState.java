package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.Limits;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.internal.graph.UnsupportedFeatures;
import io.millrace.engine.internal.pass.Optimizer;
import io.millrace.engine.tensor.TensorSpec;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The graph that a model's programs are converted into, with the labels and unsupported features found so far. New
 * values get names with a slash, which no MIL variable has, and are renamed to their variables at the end.
 */
final class ImportState {
    private final GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
    private final UnsupportedFeatures unsupported = new UnsupportedFeatures();
    private final Map<String, String> names = new HashMap<>();
    private final Map<String, String> variables = new LinkedHashMap<>();
    private final Limits limits;
    private List<String> labels = List.of();

    ImportState(Limits limits) {
        this.limits = limits;
    }

    GraphBuilder graph() {
        return graph;
    }

    UnsupportedFeatures unsupported() {
        return unsupported;
    }

    Limits limits() {
        return limits;
    }

    List<String> labels() {
        return labels;
    }

    void label(List<String> classes) {
        labels = List.copyOf(classes);
    }

    void input(TensorSpec input) {
        names.put(graph.input(input), input.name());
    }

    void bind(String variable, String value) {
        variables.putIfAbsent(variable, value);
    }

    /** The finished graph, given the value of each output. */
    Graph finish(Map<String, TensorSpec> outputs) {
        outputs.forEach((name, spec) -> {
            String value = spec.name();
            boolean shared = names.containsKey(value) || graph.constantOf(value).isPresent();
            String own = shared ? graph.scope(name + "/identity").add("Identity", value) : value;
            graph.output(own, spec.named(own));
            names.put(own, name);
        });
        Set<String> taken = new HashSet<>(names.values());
        variables.forEach((variable, value) -> {
            if (taken.add(variable)) {
                names.putIfAbsent(value, variable);
            }
        });
        Graph named = graph.build().renamed(value -> names.getOrDefault(value, value));
        return Optimizer.normalize(named);
    }
}
