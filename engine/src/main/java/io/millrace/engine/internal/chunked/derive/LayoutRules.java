package io.millrace.engine.internal.chunked.derive;

import io.millrace.engine.internal.graph.Node;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Rules for {@code Reshape}, {@code Transpose} and {@code Concat}. */
final class LayoutRules {
    private LayoutRules() {}

    /**
     * A reshape may move elements between time and the axes after it. The product of the axes before time must not
     * change.
     */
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
            rows = step.transpose(step.unflatten(rows, taken, outer, innerBefore), 0, 2, 1, 3);
        }
        if (made > 1 && outer > 1) {
            rows = step.transpose(step.unflatten(rows, outer, made, innerAfter), 0, 2, 1, 3);
        }
        step.define(
                node.output(),
                innerBefore == innerAfter ? rows : step.flatten(rows, frame),
                step.upsampled(group.timeline(), made));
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
            rows = step.flatten(step.transpose(step.unflatten(rows, x.frame()), shifted), frame);
        }
        int axis = Arrays.stream(order).boxed().toList().indexOf((long) x.axis());
        step.define(node.output(), x.withRows(rows, frame, axis));
    }

    static void concat(Node node, StepBuilder step) {
        Signal first = step.lazySignal(node.inputs().stream()
                .filter(step.trace()::dependsOnInput)
                .findFirst()
                .orElseThrow());
        int axis = Math.floorMod(node.integer("axis", 0), first.frame().length);
        if (axis == first.axis()) {
            List<int[]> frameIndices = IntStream.range(0, step.trace().runCount())
                    .mapToObj(run -> node.inputs().stream()
                            .flatMapToInt(part -> frameIndices(step, part, first, run))
                            .toArray())
                    .toList();
            step.define(node.output(), first.withFrameIndices(frameIndices));
            return;
        }
        List<Signal> parts = step.aligned(node.inputs());
        List<String> unflattened = parts.stream()
                .map(part -> step.unflatten(part.rows(), part.frame()))
                .toList();
        String joined = step.copy(node.with("axis", axis + 1), unflattened).output();
        step.define(
                node.output(),
                step.flatten(joined, step.trace().frame(node.output())),
                parts.get(0).timeline());
    }

    /** A {@code Concat} along time is supported as padding: each part must be zeros, or frames of the same tensor. */
    private static IntStream frameIndices(StepBuilder step, String part, Signal first, int run) {
        if (step.trace().isZero(part)) {
            return IntStream.generate(() -> TimePadding.ZERO).limit(step.trace().shape(part, run)[first.axis()]);
        }
        Signal signal = step.lazySignal(part);
        NotStreamableException.unless(signal.rows().equals(first.rows()), "it joins different values in time");
        return Arrays.stream(signal.frameIndices().get(run));
    }
}
