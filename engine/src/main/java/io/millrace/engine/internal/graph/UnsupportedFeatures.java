package io.millrace.engine.internal.graph;

import io.millrace.engine.ModelException;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Collects everything in a model that is not supported, so that one error message lists it all. */
public final class UnsupportedFeatures {
    private final Map<String, String> firstNodes = new TreeMap<>();

    /** Adds an operator or a use of one, such as {@code Interpolate with mode 'area'}. Its first node is kept. */
    public void add(String what, String nodeName) {
        firstNodes.putIfAbsent(what, nodeName);
    }

    public void throwIfAny() {
        if (!firstNodes.isEmpty()) {
            throw new ModelException(firstNodes.entrySet().stream()
                    .map(entry -> entry.getKey() + " (node '" + entry.getValue() + "')")
                    .collect(Collectors.joining(", ", "not supported: ", "")));
        }
    }
}
