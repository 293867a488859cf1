package io.millrace.engine.internal.chunked.derive;

import io.millrace.engine.internal.graph.Node;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Rules for operators that select indices along each axis, such as {@code Slice} and {@code Pad}. Along time, that is
 * padding or cropping.
 */
final class SlicingRules {
    private SlicingRules() {}

    static void select(Node node, StepBuilder step) {
        Trace trace = step.trace();
        Signal x = step.lazySignal(node.input(0));
        for (String output : node.outputs()) {
            int rank = trace.shape(output, 0).length;
            NotStreamableException.unless(
                    rank == x.frame().length || (node.op().equals("Gather") && rank < x.frame().length),
                    "it adds axes");
            Signal picked = x.selecting(run -> new TracedOutput(node, output, trace, run).positions(x.axis()));
            for (int axis = 0; axis < x.frame().length; axis++) {
                if (axis != x.axis()) {
                    picked = withinFrames(step, picked, axis, node, output);
                }
            }
            step.define(
                    output,
                    rank == x.frame().length
                            ? picked
                            : picked.withRows(picked.rows(), trace.frame(output), trace.timeAxis(output)));
        }
    }

    /** A gather from a signal, or an embedding look-up whose indices are a signal. */
    static void gather(Node node, StepBuilder step) {
        if (step.trace().dependsOnInput(node.input(0))) {
            select(node, step);
            return;
        }
        NotStreamableException.unless(node.integer("axis", 0) == 0, "its table is not a list of rows");
        Signal codes = step.signal(node.input(1));
        String found = step.graph().add("Gather", step.constant(node.input(0)), codes.rows());
        step.define(node.output(), step.flatten(found, step.trace().frame(node.output())), codes.timeline());
    }

    /** The source index for each position after padding in one of ONNX's modes. A negative amount crops. */
    static int[] padding(String mode, int length, long before, long after) {
        IntUnaryOperator outside =
                switch (mode) {
                    case "constant" -> position -> TimePadding.ZERO;
                    case "edge" -> position -> position < 0 ? 0 : length - 1;
                    case "reflect" -> position -> (int) TimePadding.reflect(position, length);
                    default -> throw new NotStreamableException("it pads in mode " + mode);
                };
        return IntStream.range((int) -before, length + (int) after)
                .map(position -> position >= 0 && position < length ? position : outside.applyAsInt(position))
                .toArray();
    }

    private static Signal withinFrames(StepBuilder step, Signal x, int axis, Node node, String output) {
        List<Integer> positions = step.trace()
                .sameInAllRuns(run -> Arrays.stream(new TracedOutput(node, output, step.trace(), run).positions(axis))
                        .boxed()
                        .toList());
        if (positions.equals(IntStream.range(0, (int) x.frame()[axis]).boxed().toList())) {
            return x;
        }
        NotStreamableException.unless(
                !positions.isEmpty() && !positions.contains(TimePadding.ZERO), "it pads or empties a frame");
        String indices = step.graph()
                .ints(positions.stream().mapToLong(Integer::longValue).toArray());
        String picked = step.gather(step.unflatten(x.rows(), x.frame()), indices, axis + 1L);
        long[] frame = x.frame().clone();
        frame[axis] = positions.size();
        return x.withRows(step.flatten(picked, frame), frame, x.axis());
    }

    /** One output of a node, in one traced run. */
    private record TracedOutput(Node node, String output, Trace trace, int run) {
        int[] positions(int axis) {
            int length = length(node.input(0), axis);
            return switch (node.op()) {
                case "Slice" -> slice(axis, length);
                case "Split" -> split(axis);
                case "Pad" -> pad(axis, length);
                case "Gather" -> gather(axis, length);
                default ->
                    IntStream.range(0, length(output, axis))
                            .map(i -> i % length)
                            .toArray();
            };
        }

        private int[] slice(int axis, int length) {
            int entry = entryFor(axis, integers(3, "axes"));
            long[] starts = integers(1, "starts");
            if (entry < 0 || entry >= starts.length) {
                return run(0, 1, axis);
            }
            long[] steps = integers(4, "steps");
            long stride = steps.length == 0 ? 1 : steps[entry];
            long start = starts[entry] < 0 ? starts[entry] + length : starts[entry];
            return run(Math.max(0, Math.min(start, length - 1L)), stride, axis);
        }

        private int[] split(int axis) {
            boolean along = axis == Math.floorMod(node.integer("axis", 0), rank());
            int start = node.outputs().stream()
                    .takeWhile(earlier -> along && !earlier.equals(output))
                    .mapToInt(earlier -> length(earlier, axis))
                    .sum();
            return run(start, 1, axis);
        }

        private int[] pad(int axis, int length) {
            String mode = node.text("mode", "constant");
            boolean zero = node.input(2).isEmpty() ? node.real("value", 0) == 0 : trace.isZero(node.input(2));
            NotStreamableException.unless(zero || !mode.equals("constant"), "it pads with a constant other than zero");
            long[] pads = integers(1, "pads");
            int entry = entryFor(axis, integers(3, "axes"));
            return entry < 0 ? run(0, 1, axis) : padding(mode, length, pads[entry], pads[entry + pads.length / 2]);
        }

        private int[] gather(int axis, int length) {
            if (axis != Math.floorMod(node.integer("axis", 0), rank())) {
                return IntStream.range(0, length).toArray();
            }
            return Arrays.stream(integers(1, "indices"))
                    .mapToInt(index -> Math.floorMod(index, length))
                    .toArray();
        }

        private int[] run(long start, long stride, int axis) {
            return IntStream.range(0, length(output, axis))
                    .map(i -> (int) (start + i * stride))
                    .toArray();
        }

        /** Where an axis stands in a list of axes, or -1. An empty list means all of them, in order. */
        private int entryFor(int axis, long[] axes) {
            return axes.length == 0
                    ? axis
                    : Arrays.stream(axes)
                            .mapToObj(listed -> Math.floorMod(listed, rank()))
                            .toList()
                            .indexOf(axis);
        }

        /** A list that is an input in later opsets and an attribute in earlier ones. */
        private long[] integers(int input, String attribute) {
            return node.input(input).isEmpty()
                    ? node.integers(attribute)
                    : trace.value(node.input(input), run).longs();
        }

        private int rank() {
            return trace.shape(node.input(0), run).length;
        }

        private int length(String value, int axis) {
            return (int) trace.shape(value, run)[axis];
        }
    }
}
