package io.millrace.engine.internal.graph;

import io.millrace.engine.ModelException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Function;

/** A stable topological sort: each step comes after the steps whose values it reads, and otherwise keeps its place. */
public final class TopologicalSort {
    private TopologicalSort() {}

    /**
     * Sorts the steps, or throws a {@link ModelException}.
     *
     * @param stuck makes the message for the first step that depends on a cycle, or on a value that no step writes
     */
    public static <S, V> List<S> of(
            List<S> steps, Function<S, List<V>> reads, Function<S, List<V>> writes, Function<S, String> stuck) {
        Map<V, List<Integer>> readers = new HashMap<>();
        int[] missing = new int[steps.size()];
        Queue<Integer> ready = new PriorityQueue<>();
        for (int i = 0; i < missing.length; i++) {
            for (V value : reads.apply(steps.get(i))) {
                readers.computeIfAbsent(value, key -> new ArrayList<>()).add(i);
                missing[i]++;
            }
            if (missing[i] == 0) {
                ready.add(i);
            }
        }
        List<S> order = new ArrayList<>();
        while (!ready.isEmpty()) {
            S step = steps.get(ready.remove());
            order.add(step);
            for (V value : writes.apply(step)) {
                for (int reader : readers.getOrDefault(value, List.of())) {
                    if (--missing[reader] == 0) {
                        ready.add(reader);
                    }
                }
            }
        }
        for (int i = 0; i < missing.length; i++) {
            if (missing[i] > 0) {
                throw new ModelException(stuck.apply(steps.get(i)));
            }
        }
        return order;
    }
}
