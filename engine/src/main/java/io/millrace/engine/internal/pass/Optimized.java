package io.millrace.engine.internal.pass;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.runtime.Session;
import io.millrace.engine.tensor.Tensor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A graph after the exact rewrites that make it faster on a CPU. They depend on shapes alone, so every machine and
 * every slot runs the same graph.
 *
 * @param deferred the contents of the graph's added inputs, which are weights too large to keep on the heap
 * @param rewrites the names of those that changed something
 */
public record Optimized(Graph graph, Map<String, Iterable<Tensor>> deferred, List<String> rewrites) {
    /** Older opsets broadcast in another way. */
    private static final int MIN_OPSET = 7;

    /** Rewrites a graph, if the options ask for that. */
    public static Optimized of(Graph graph, EngineOptions options) {
        Map<String, Iterable<Tensor>> deferred = new HashMap<>();
        Map<String, UnaryOperator<Survey>> passes = new LinkedHashMap<>();
        if (isWanted(options) && graph.opset() >= MIN_OPSET) {
            passes.put("split-filters", SplitFilters::apply);
            passes.put("mix-before-joining", MixBeforeJoining::apply);
            passes.put("short-softmax", ShortSoftmax::apply);
            passes.put("winograd", survey -> Winograd.apply(survey, deferred));
        }
        Survey survey = new Survey(graph);
        List<String> rewrites = new ArrayList<>();
        for (Map.Entry<String, UnaryOperator<Survey>> pass : passes.entrySet()) {
            Survey before = survey;
            survey = pass.getValue().apply(before);
            if (!survey.equals(before)) {
                rewrites.add(pass.getKey());
            }
        }
        return new Optimized(survey.graph(), deferred, rewrites);
    }

    /** Loads the graph, as {@link Session#open} does. */
    public Session open(EngineOptions options, Optional<Path> trace) {
        return Session.open(graph, deferred, options, trace);
    }

    /** Whether these options ask for rewrites that suit a CPU. */
    public static boolean isWanted(EngineOptions options) {
        return options.optimize() == EngineOptions.Optimize.EXACT && options.device() == EngineOptions.Device.CPU;
    }
}
