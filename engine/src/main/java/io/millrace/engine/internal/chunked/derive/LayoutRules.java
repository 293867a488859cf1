package io.millrace.engine.internal.chunked.derive;

import io.millrace.engine.internal.graph.Node;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Rules for operators that keep every element and change where it lies. */
final class LayoutRules {
    private LayoutRules() {}

    /** A reshape may trade time for the axes after it. Those before it must hold as many elements as they did. */
    static void reshape(Node node, StepBuilder step) {
        Signal x = step.signal(node.input(0));
        long[] frame = step.trace().frame(node.output());
        int axis = step.trace().timeAxis(node.output());
        long outer = FrameMatrix.product(x.frame(), 0, x.axis());
        NotStreamableException.unless(
                outer == FrameMatrix.product(frame, 0, axis), "it lays channels end to end in time");
        long innerBefore = x.width() / outer;
        long innerAfter = FrameMatrix.product(frame, axis, frame.length);
        long common = BigInteger.valueOf(innerBefore)
                .gcd(BigInteger.valueOf(innerAfter))
                .longValue();
        int taken = (int) (innerAfter / common);
        int made = (int) (innerBefore / common);

        Signal group = step.windows(x, taken, 1, taken);
        String rows = group.rows();
        if (taken > 1 && outer > 1) {
            rows = step.transpose(step.framed(rows, taken, outer, innerBefore), 0, 2, 1, 3);
        }
        if (made > 1 && outer > 1) {
            rows = step.transpose(step.framed(rows, outer, made, innerAfter), 0, 2, 1, 3);
        }
        step.define(
                node.output(),
                innerBefore == innerAfter ? rows : step.flat(rows, frame),
                step.spread(group.timeline(), made));
    }

    static void transpose(Node node, StepBuilder step) {
        Signal x = step.lazySignal(node.input(0));
        int rank = x.frame().length;
        long[] order = node.integers(
                "perm", LongStream.range(0, rank).map(axis -> rank - 1 - axis).toArray());
        long[] frame = Arrays.stream(order).map(axis -> x.frame()[(int) axis]).toArray();
        long[] moved =
                Arrays.stream(order).filter(axis -> x.frame()[(int) axis] > 1).toArray();
        String rows = x.rows();
        if (!Arrays.equals(moved, Arrays.stream(moved).sorted().toArray())) {
            int[] shifted = IntStream.rangeClosed(0, rank)
                    .map(i -> i == 0 ? 0 : (int) order[i - 1] + 1)
                    .toArray();
            rows = step.flat(step.transpose(step.framed(rows, x.frame()), shifted), frame);
        }
        int axis = Arrays.stream(order).boxed().toList().indexOf((long) x.axis());
        step.define(node.output(), x.withRows(rows, frame, axis));
    }

    static void concat(Node node, StepBuilder step) {
        Signal first = step.lazySignal(
                node.inputs().stream().filter(step.trace()::flows).findFirst().orElseThrow());
        int axis = Math.floorMod(node.integer("axis", 0), first.frame().length);
        if (axis == first.axis()) {
            List<int[]> picks = IntStream.range(0, step.trace().runCount())
                    .mapToObj(run -> node.inputs().stream()
                            .flatMapToInt(part -> picks(step, part, first, run))
                            .toArray())
                    .toList();
            step.define(node.output(), first.withPicks(picks));
            return;
        }
        List<Signal> parts = step.aligned(node.inputs());
        List<String> framed = parts.stream()
                .map(part -> step.framed(part.rows(), part.frame()))
                .toList();
        String joined = step.copy(node.with("axis", axis + 1), framed).output();
        step.define(
                node.output(),
                step.flat(joined, step.trace().frame(node.output())),
                parts.get(0).timeline());
    }

    /** Joining in time is padding, where every part is zeros or is picked from the same rows. */
    private static IntStream picks(StepBuilder step, String part, Signal first, int run) {
        if (step.trace().isZero(part)) {
            return IntStream.generate(() -> TimePadding.ZERO).limit(step.trace().shape(part, run)[first.axis()]);
        }
        Signal signal = step.lazySignal(part);
        NotStreamableException.unless(signal.rows().equals(first.rows()), "it joins different values in time");
        return Arrays.stream(signal.picks().get(run));
    }
}
