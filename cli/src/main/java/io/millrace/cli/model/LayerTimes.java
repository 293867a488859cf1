package io.millrace.cli.model;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.Model;
import io.millrace.engine.internal.analysis.Profile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What {@code bench --profile} prints: the time by operator type, and the costliest layers, of each model that a call runs. */
record LayerTimes(String model, double totalMs, List<Profile.Operator> operators, List<Profile.Entry> layers) {
    private static final int RUNS = 7;
    private static final int LAYERS_SHOWN = 20;
    private static final int MAX_NAME_LENGTH = 80;

    /** Profiles each model on the first of its runs. */
    static List<LayerTimes> of(List<RunRecorder.Run> runs, EngineOptions options) throws IOException {
        Map<Model, LayerTimes> times = new LinkedHashMap<>();
        for (RunRecorder.Run run : runs) {
            if (!times.containsKey(run.model())) {
                Profile profile = run.model().profile(options, run.inputs(), RUNS);
                List<Profile.Entry> costliest =
                        profile.layers().stream().limit(LAYERS_SHOWN).toList();
                times.put(
                        run.model(),
                        new LayerTimes(run.model().name(), profile.totalMs(), profile.operators(), costliest));
            }
        }
        return List.copyOf(times.values());
    }

    String table() {
        List<String> lines = new ArrayList<>();
        lines.add(String.format(Locale.ROOT, "%n%s: %.2f ms for one input%nBy operator type:", model, totalMs));
        operators.forEach(type -> lines.add(line(type.ms(), type.op(), type.nodes(), "")));
        lines.add("By layer:");
        layers.forEach(layer -> lines.add(line(layer.ms(), layer.op(), layer.nodes(), tail(layer.name()))));
        return String.join("\n", lines);
    }

    private String line(double ms, String op, int nodes, String name) {
        String counted = op + (nodes > 1 ? " x" + nodes : "");
        return String.format(Locale.ROOT, "%9.3f ms %5.1f%%  %-24s %s", ms, 100 * ms / totalMs, counted, name)
                .stripTrailing();
    }

    /** Converters name a layer by its whole path in the network, of which the end says most. */
    private static String tail(String name) {
        return name.length() > MAX_NAME_LENGTH ? "..." + name.substring(name.length() - MAX_NAME_LENGTH) : name;
    }
}
