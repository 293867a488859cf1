package io.millrace.cli.model;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.Model;
import io.millrace.engine.internal.analysis.Profile;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** What {@code bench --profile} prints: the costliest layers of each model that a call runs. */
record LayerTimes(String model, double totalMs, List<Profile.Entry> layers) {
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
                times.put(run.model(), new LayerTimes(run.model().name(), profile.totalMs(), costliest));
            }
        }
        return List.copyOf(times.values());
    }

    String table() {
        return layers.stream()
                .map(layer -> String.format(
                        Locale.ROOT,
                        "%9.3f ms %5.1f%%  %-20s %s",
                        layer.ms(),
                        100 * layer.ms() / totalMs,
                        layer.op() + (layer.nodes() > 1 ? " x" + layer.nodes() : ""),
                        tail(layer.name())))
                .collect(Collectors.joining(
                        "\n", String.format(Locale.ROOT, "%n%s: %.2f ms for one input%n", model, totalMs), ""));
    }

    /** Converters name a layer by its whole path in the network, of which the end says most. */
    private static String tail(String name) {
        return name.length() > MAX_NAME_LENGTH ? "..." + name.substring(name.length() - MAX_NAME_LENGTH) : name;
    }
}
