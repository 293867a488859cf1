package io.millrace.engine.internal.chunked.derive;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rules for operators that work on each frame alone. */
final class FramewiseRules {
    private FramewiseRules() {}

    static void elementwise(Node node, StepBuilder step) {
        Trace trace = step.trace();
        long[] frame = trace.frame(node.output());
        int fromEnd = frame.length - trace.timeAxis(node.output());
        List<String> inputDependent =
                node.inputs().stream().filter(trace::dependsOnInput).toList();
        List<Signal> signals = step.aligned(inputDependent);
        NotStreamableException.unless(
                signals.stream().allMatch(signal -> signal.frame().length - signal.axis() == fromEnd),
                "its inputs have time on different axes");
        Map<String, Tensor> constants = new HashMap<>();
        node.inputs().stream()
                .filter(input -> !input.isEmpty() && !trace.dependsOnInput(input))
                .forEach(input -> constants.put(input, trace.timeInvariant(input, fromEnd)));
        NotStreamableException.unless(
                !node.op().endsWith("Linear") || constants.values().stream().allMatch(scale -> scale.count() == 1),
                "it has a scale for each channel");

        // Kernels are fastest, and get fused, on 2-D inputs. Only a partial broadcast needs the frame's own shape.
        long width = FrameMatrix.product(frame, 0, frame.length);
        boolean plain = IntStream.concat(
                        signals.stream().mapToInt(Signal::width),
                        constants.values().stream().mapToInt(Tensor::count))
                .allMatch(count -> count == 1 || count == width);
        List<String> inputs = new ArrayList<>();
        for (String input : node.inputs()) {
            Tensor constant = constants.get(input);
            if (constant != null) {
                inputs.add(step.graph()
                        .constant(plain && constant.rank() > 1 ? constant.reshape(constant.count()) : constant));
            } else if (input.isEmpty()) {
                inputs.add(input);
            } else {
                Signal signal = signals.get(inputDependent.indexOf(input));
                inputs.add(
                        plain ? signal.rows() : step.unflatten(signal.rows(), withRank(signal.frame(), frame.length)));
            }
        }
        String result = step.copy(node, inputs).output();
        step.define(
                node.output(),
                plain ? result : step.flatten(result, frame),
                signals.get(0).timeline());
    }

    static void normalization(Node node, StepBuilder step) {
        Signal x = step.signal(node.input(0));
        boolean softmax = node.op().endsWith("Softmax");
        boolean oldSoftmax = softmax && step.graph().opset() < 13;
        int axis = Math.floorMod(node.integer("axis", oldSoftmax ? 1 : -1), x.frame().length);
        boolean oneAxis = softmax ? !oldSoftmax : node.op().equals("LpNormalization");
        NotStreamableException.unless(oneAxis ? axis != x.axis() : axis > x.axis(), "it normalises over time");
        apply(node.with("axis", axis + 1), step, x, step.unflatten(x.rows(), x.frame()));
    }

    static void reduction(Node node, StepBuilder step) {
        Signal x = step.signal(node.input(0));
        long[] given = node.input(1).isEmpty()
                ? node.integers("axes")
                : step.trace().constant(node.input(1)).longs();
        long[] axes = Arrays.stream(given)
                .map(axis -> Math.floorMod(axis, x.frame().length) + 1L)
                .toArray();
        NotStreamableException.unless(
                axes.length > 0 && Arrays.stream(axes).noneMatch(axis -> axis == x.axis() + 1), "it reduces over time");
        String unflattened = step.unflatten(x.rows(), x.frame());
        String reduced = node.input(1).isEmpty()
                ? step.copy(node.with("axes", axes), List.of(unflattened)).output()
                : step.copy(node, List.of(unflattened, step.ints(axes))).output();
        step.define(node.output(), step.flatten(reduced, step.trace().frame(node.output())), x.timeline());
    }

    static void batchNormalization(Node node, StepBuilder step) {
        Signal x = step.signal(node.input(0));
        NotStreamableException.unless(
                x.axis() != 1 && node.integer("training_mode", 0) == 0, "it normalises over time");
        long[] shape = x.frame().clone();
        shape[0] = -1;
        apply(node, step, x, step.reshape(x.rows(), shape));
    }

    static void matMul(Node node, StepBuilder step) {
        boolean weightsFirst = !step.trace().dependsOnInput(node.input(0));
        Signal x = step.signal(node.input(weightsFirst ? 1 : 0));
        Tensor weights = step.trace().constant(node.input(weightsFirst ? 0 : 1));
        NotStreamableException.unless(
                weights.rank() >= 2 && weights.count() == weights.length(-1) * weights.length(-2),
                "its weights are not one matrix");
        NotStreamableException.unless(weightsFirst == (x.axis() == x.frame().length - 1), "it sums over time");
        Tensor matrix = weights.reshape(weights.length(-2), weights.length(-1));
        String right = step.graph().constant(matrix);
        int inner = matrix.length(weightsFirst ? 1 : 0);
        String product = step.graph()
                .add(
                        "MatMul",
                        x.width() == inner ? x.rows() : step.reshape(x.rows(), -1, inner),
                        weightsFirst ? step.transpose(right, 1, 0) : right);
        long[] frame = step.trace().frame(node.output());
        step.define(node.output(), x.width() == inner ? product : step.flatten(product, frame), x.timeline());
    }

    static void gemm(Node node, StepBuilder step) {
        Signal x = step.signal(node.input(0));
        NotStreamableException.unless(x.axis() == 0 && node.integer("transA", 0) == 0, "its rows are not frames");
        apply(node, step, x, x.rows());
    }

    /** Copies the node, with another first input. */
    private static void apply(Node node, StepBuilder step, Signal x, String first) {
        List<String> inputs = Stream.concat(
                        Stream.of(first), node.inputs().stream().skip(1).map(step::constant))
                .toList();
        step.define(
                node.output(),
                step.flatten(step.copy(node, inputs).output(), step.trace().frame(node.output())),
                x.timeline());
    }

    private static long[] withRank(long[] frame, int rank) {
        long[] longer = new long[rank];
        Arrays.fill(longer, 1);
        System.arraycopy(frame, 0, longer, rank - frame.length, frame.length);
        return longer;
    }
}
