package io.millrace.engine.internal.graph;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The operator sets that a graph imports.
 *
 * @param versions the version of each operator domain; the standard domain has the empty name
 * @param functions the model's local ONNX functions, still encoded, because only the runtime expands them
 */
public record Opsets(Map<String, Integer> versions, List<byte[]> functions) {
    /** The standard opset that importers write. */
    public static final Opsets IMPORTED = of(20);

    public Opsets {
        versions = Collections.unmodifiableMap(new TreeMap<>(versions));
        functions = List.copyOf(functions);
    }

    public static Opsets of(int standard) {
        return new Opsets(Map.of("", standard), List.of());
    }

    public int standard() {
        return versions.getOrDefault("", 0);
    }

    /** A copy that has the domain, at this version unless it had one. */
    public Opsets including(String domain, int version) {
        Map<String, Integer> more = new TreeMap<>(versions);
        more.putIfAbsent(domain, version);
        return new Opsets(more, functions);
    }
}
