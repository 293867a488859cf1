package io.millrace.engine.internal.graph;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Orders of axes, as {@code Transpose} takes them: item {@code i} is the old axis that becomes axis {@code i}. */
public final class Permutations {
    private Permutations() {}

    /** The order in which one axis has moved to another place. */
    public static int[] moving(int rank, int from, int to) {
        return moving(rank, from, to, 1);
    }

    /** The order in which a run of axes has moved, so that its first is in another place. */
    public static int[] moving(int rank, int from, int to, int count) {
        List<Integer> order = new ArrayList<>(IntStream.range(0, rank).boxed().toList());
        List<Integer> run = List.copyOf(order.subList(from, from + count));
        order.removeAll(run);
        order.addAll(to, run);
        return order.stream().mapToInt(Integer::intValue).toArray();
    }

    /** The order that undoes another. */
    public static int[] inverse(int... order) {
        int[] back = new int[order.length];
        IntStream.range(0, order.length).forEach(i -> back[order[i]] = i);
        return back;
    }
}
