package io.millrace.tasks.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Model;
import io.millrace.engine.internal.support.Distance;
import io.millrace.engine.tensor.Tensor;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** How far a changed model's answers are from the original's, in the terms of its task. */
public final class Drift {

    private final Map<String, DoubleSummaryStatistics> changes = new LinkedHashMap<>();
    private final Map<String, Integer> counts = new LinkedHashMap<>();

    /** A line for each of the models' outputs. */
    public static List<String> ofOutputs(
            Model original, Model changed, EngineOptions options, Stream<Map<String, Tensor>> samples) {
        Drift drift = new Drift();
        try (Engine before = original.load(options);
                Engine after = changed.load(options)) {
            samples.forEach(inputs -> {
                Map<String, Tensor> moved = after.run(inputs);
                before.run(inputs)
                        .forEach((name, output) -> drift.change(
                                "relative change of the output '" + name + "'",
                                Distance.relative(output, requireNonNull(moved.get(name)))));
            });
        }
        return drift.lines();
    }

    public List<String> lines() {
        return Stream.concat(
                        counts.entrySet().stream().map(count -> count.getKey() + ": " + count.getValue()),
                        changes.entrySet().stream()
                                .map(change -> String.format(
                                        Locale.ROOT,
                                        "%s: mean %.3f, at most %.3f",
                                        change.getKey(),
                                        change.getValue().getAverage(),
                                        change.getValue().getMax())))
                .toList();
    }

    /** Adds one difference to a statistic, whatever its sign. */
    void change(String what, double change) {
        changes.computeIfAbsent(what, key -> new DoubleSummaryStatistics()).accept(Math.abs(change));
    }

    void count(String what, int more) {
        counts.merge(what, more, Integer::sum);
    }
}
