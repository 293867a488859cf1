package io.millrace.engine.internal.graph;

import io.millrace.engine.ModelException;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Gathers all that a reader cannot take, so that the user hears of it at once. */
public final class UnsupportedFeatures {
    private final Map<String, String> firstNodes = new TreeMap<>();

    /** Notes an operator or an attribute's value, such as {@code Interpolate with mode 'area'}. */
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
