package io.millrace.engine.internal.analysis;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.pass.Optimizer;
import io.millrace.engine.internal.runtime.Session;
import io.millrace.engine.internal.support.TemporaryFolder;
import io.millrace.engine.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a model's time goes, from the runtime's own profiler.
 *
 * @param layers the costliest first
 */
public record Profile(List<Entry> layers) {
    private static final String SUFFIX = "_kernel_time";

    /**
     * The runtime's nodes of one operator type that belong to one layer of the model.
     *
     * @param ms the sum of the nodes' median times
     */
    public record Entry(String name, String op, int nodes, double ms) {}

    /** All the nodes of one operator type. */
    public record Operator(String op, int nodes, double ms) {}

    /** Loads a graph as an engine would, and runs it a number of times. */
    public static Profile of(Graph graph, EngineOptions options, Map<String, Tensor> inputs, int runs)
            throws IOException {
        try (TemporaryFolder folder = new TemporaryFolder()) {
            try (Session session = Optimizer.optimize(graph, options)
                    .open(options, Optional.of(folder.path().resolve("trace")))) {
                for (int run = 0; run < runs; run++) {
                    session.run(inputs);
                }
            }
            try (Stream<Path> files = Files.list(folder.path())) {
                return read(
                        new ObjectMapper()
                                .readTree(files.findFirst().orElseThrow().toFile()),
                        runs);
            }
        }
    }

    public double totalMs() {
        return layers.stream().mapToDouble(Entry::ms).sum();
    }

    /** The costliest first. */
    public List<Operator> operators() {
        Map<String, Operator> types = new LinkedHashMap<>();
        layers.forEach(layer -> types.merge(
                layer.op,
                new Operator(layer.op, layer.nodes, layer.ms),
                (a, b) -> new Operator(a.op, a.nodes + b.nodes, a.ms + b.ms)));
        return types.values().stream()
                .sorted(Comparator.comparingDouble(Operator::ms).reversed())
                .toList();
    }

    private static Profile read(JsonNode events, int runs) {
        Map<List<String>, List<Double>> times = new LinkedHashMap<>();
        for (JsonNode event : events) {
            String name = event.path("name").asText();
            if (name.endsWith(SUFFIX)) {
                times.computeIfAbsent(List.of(name, event.at("/args/op_name").asText()), node -> new ArrayList<>())
                        .add(event.path("dur").asDouble() / 1000);
            }
        }
        Map<List<String>, Entry> layers = new LinkedHashMap<>();
        times.forEach((node, ms) -> {
            // A rewrite names its nodes after the layer that they replace. A node in a loop runs many times a run.
            String layer = node.get(0).replaceFirst("(~\\d+.*|_nchwc.*|" + SUFFIX + ")$", "");
            double medianMs = ms.stream().sorted().toList().get(ms.size() / 2) * ms.size() / runs;
            layers.merge(
                    List.of(layer, node.get(1)),
                    new Entry(layer, node.get(1), 1, medianMs),
                    (a, b) -> new Entry(a.name, a.op, a.nodes + b.nodes, a.ms + b.ms));
        });
        return new Profile(layers.values().stream()
                .sorted(Comparator.comparingDouble(Entry::ms).reversed())
                .toList());
    }
}
