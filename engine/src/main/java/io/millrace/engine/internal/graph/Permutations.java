package io.millrace.engine.internal.graph;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Axis permutations as {@code Transpose} takes them: element {@code i} is the input axis that becomes axis {@code i}.
 */
public final class Permutations {
    private Permutations() {}

    /** The permutation that moves one axis to another position. */
    public static int[] moving(int rank, int from, int to) {
        return moving(rank, from, to, 1);
    }

    /** The permutation that moves {@code count} adjacent axes, so that the first of them is at {@code to}. */
    public static int[] moving(int rank, int from, int to, int count) {
        List<Integer> order = new ArrayList<>(IntStream.range(0, rank).boxed().toList());
        List<Integer> run = List.copyOf(order.subList(from, from + count));
        order.removeAll(run);
        order.addAll(to, run);
        return order.stream().mapToInt(Integer::intValue).toArray();
    }

    /** The inverse of a permutation. */
    public static int[] inverse(int... order) {
        int[] back = new int[order.length];
        IntStream.range(0, order.length).forEach(i -> back[order[i]] = i);
        return back;
    }
}
