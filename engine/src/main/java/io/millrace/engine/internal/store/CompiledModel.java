package io.millrace.engine.internal.store;

import io.millrace.engine.internal.graph.Graph;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * All that an engine file holds.
 *
 * @param id the hash of the source files, and of what was done to them at compile time
 * @param format the name of the source's format
 */
public record CompiledModel(String id, String format, Graph graph, Map<String, String> metadata, List<String> labels) {
    public CompiledModel {
        metadata = Collections.unmodifiableMap(new TreeMap<>(metadata));
        labels = List.copyOf(labels);
    }

    public CompiledModel withGraph(Graph newGraph) {
        return new CompiledModel(id, format, newGraph, metadata, labels);
    }
}
