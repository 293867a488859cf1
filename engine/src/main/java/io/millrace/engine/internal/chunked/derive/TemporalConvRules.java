package io.millrace.engine.internal.chunked.derive;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.Tensor;
import java.util.Arrays;

/**
 * Rules for convolutions and resizing along time. Each becomes a product of windows of frames with constant weights. A
 * transposed convolution makes several frames from each window, and so is a polyphase filter, with weights for each
 * phase.
 */
final class TemporalConvRules {
    private TemporalConvRules() {}

    /** Weights {@code [phases, outputs, size, inputs / groups]} and a bias {@code [outputs]}, or the empty name. */
    private record Filter(String weights, String bias, int phases, int outputs, int size, int groups) {}

    static void convolution(Node node, StepBuilder step) {
        Signal x = alongTime(node, step);
        Tensor weights = step.trace().constant(node.input(1));
        int size = weights.length(x.axis());
        int stride = attribute(node, "strides", x, 1);
        int dilation = attribute(node, "dilations", x, 1);
        Signal padded = x.selecting(run -> {
            int length = x.frameIndices().get(run).length;
            long needed = (step.trace().shape(node.output(), run)[x.axis()] - 1) * stride + (size - 1L) * dilation + 1;
            long[] pads = pads(node, x, Math.max(0, needed - length));
            return SlicingRules.padding("constant", length, pads[0], pads[1]);
        });
        int outputs = weights.length(0);
        NotStreamableException.unless(
                weights.count() == outputs * weights.length(1) * size, "it filters along a second axis");
        String rearranged = size == 1
                ? step.graph().constant(weights.reshape(outputs, weights.length(1)))
                : step.transpose(step.graph().constant(weights.reshape(outputs, weights.length(1), size)), 0, 2, 1);
        Filter filter =
                new Filter(rearranged, step.constant(node.input(2)), 1, outputs, size, (int) node.integer("group", 1));
        step.define(node.output(), apply(step, node, filter, step.windows(padded, size, dilation, stride)));
    }

    /** Frame {@code i * stride + phase} of the uncropped result is made from the input frames up to {@code i}. */
    static void transposed(Node node, StepBuilder step) {
        Signal x = alongTime(node, step);
        Tensor weights = step.trace().constant(node.input(1));
        int kernel = weights.length(x.axis());
        NotStreamableException.unless(
                weights.count() == x.width() * weights.length(1) * kernel, "it filters along a second axis");
        int stride = attribute(node, "strides", x, 1);
        int dilation = attribute(node, "dilations", x, 1);
        int span = (kernel - 1) * dilation + 1 + attribute(node, "output_padding", x, 0);
        long cropped = step.trace()
                .sameInAllRuns(run -> (x.frameIndices().get(run).length - 1L) * stride
                        + span
                        - step.trace().shape(node.output(), run)[x.axis()]);
        NotStreamableException.unless(cropped >= 0, "its output is longer than its filter makes it");
        int size = (span + stride - 1) / stride;
        long[] taps = new long[stride * size];
        for (int i = 0; i < taps.length; i++) {
            int offset = (size - 1 - i % size) * stride + i / size;
            taps[i] = offset % dilation == 0 ? Math.min(kernel, offset / dilation) : kernel;
        }

        GraphBuilder graph = step.graph();
        int groups = (int) node.integer("group", 1);
        int inputs = x.width() / groups;
        String withZero = graph.concat(
                3,
                graph.constant(weights.reshape(groups, inputs, weights.length(1), kernel)),
                graph.constant(Tensor.zeros(weights.type(), groups, inputs, weights.length(1), 1)));
        String phased = graph.gather(withZero, graph.constant(Tensor.of(taps, stride, size)), 3);
        Filter filter = new Filter(
                step.transpose(phased, 3, 0, 2, 4, 1),
                step.constant(node.input(2)),
                stride,
                groups * weights.length(1),
                size,
                groups);
        Signal full = apply(step, node, filter, step.windows(x.padded("constant", size - 1L, size - 1L), size, 1, 1));
        long front = pads(node, x, cropped)[0];
        step.define(node.output(), full.padded("constant", -front, front - cropped + span - (long) size * stride));
    }

    /** Upsampling by an integer factor is a depthwise polyphase filter, whose weights repeat or interpolate frames. */
    static void resize(Node node, StepBuilder step) {
        Signal x = step.lazySignal(node.input(0));
        Trace trace = step.trace();
        NotStreamableException.unless(x.frameIndices().get(0).length > 0, "it reads no frame");
        int factor =
                (int) trace.shape(node.output(), 0)[x.axis()] / x.frameIndices().get(0).length;
        NotStreamableException.unless(
                factor >= 1 && Arrays.equals(x.frame(), trace.frame(node.output())), "it does not only stretch time");
        String mode = node.text("mode", "nearest");
        String grid =
                node.text("coordinate_transformation_mode", step.graph().opset() < 11 ? "asymmetric" : "half_pixel");
        boolean centred = grid.endsWith("half_pixel");
        boolean floors =
                step.graph().opset() < 11 || node.text("nearest_mode", "").equals("floor");
        boolean repeats = mode.equals("nearest") && centred != floors;
        NotStreamableException.unless(
                (centred || grid.equals("asymmetric")) && (repeats || mode.equals("linear")),
                "it resizes in mode " + mode + ", " + grid);
        int before = !repeats && centred ? 1 : 0;
        int size = repeats ? 1 : before + 2;
        float[] weights = new float[factor * x.width() * size];
        for (int i = 0; i < weights.length; i++) {
            int phase = i / (x.width() * size);
            double position = centred ? (phase + 0.5) / factor - 0.5 : (double) phase / factor;
            weights[i] = repeats ? 1 : (float) Math.max(0, 1 - Math.abs(position + before - i % size));
        }
        String constant =
                step.graph().constant(Tensor.of(weights, weights.length).cast(x.type()));
        Filter filter = new Filter(constant, "", factor, x.width(), size, x.width());
        step.define(
                node.output(),
                apply(step, node, filter, step.windows(x.padded("edge", before, size - 1L - before), size, 1, 1)));
    }

    private static Signal alongTime(Node node, StepBuilder step) {
        Signal x = step.lazySignal(node.input(0));
        long[] frame = step.trace().frame(node.output());
        NotStreamableException.unless(
                x.axis() >= 2 && x.width() == x.frame()[1] && FrameMatrix.product(frame, 0, frame.length) == frame[1],
                "it filters along a second axis");
        return x;
    }

    private static Signal apply(StepBuilder step, Node node, Filter filter, Signal windows) {
        GraphBuilder graph = step.graph();
        int inputs = windows.width() / filter.groups();
        int outputs = filter.outputs() / filter.groups();
        String bias = filter.bias();
        String result;
        if (filter.groups() == 1) {
            String matrix = step.reshape(filter.weights(), -1, (long) filter.size() * inputs);
            String biases = bias.isEmpty()
                    ? graph.constant(Tensor.zeros(windows.type(), 1))
                    : graph.add("Tile", bias, graph.ints(filter.phases()));
            result = graph.node("Gemm", windows.rows(), matrix, biases)
                    .with("transB", 1)
                    .output();
            bias = "";
        } else if (inputs == 1 && outputs == 1) {
            String weights = step.reshape(filter.weights(), filter.phases(), filter.outputs(), filter.size());
            String products = graph.add(
                    "Mul",
                    step.unflatten(windows.rows(), filter.size(), 1, filter.outputs()),
                    step.transpose(weights, 2, 0, 1));
            result = graph.reduce("ReduceSum", products, 1);
        } else {
            long inner = (long) filter.size() * inputs;
            String grouped =
                    step.transpose(step.unflatten(windows.rows(), filter.size(), filter.groups(), inputs), 2, 0, 1, 3);
            String weights = step.transpose(
                    step.reshape(filter.weights(), filter.phases(), filter.groups(), outputs, inner), 1, 3, 0, 2);
            String products = graph.add(
                    "MatMul",
                    step.reshape(grouped, filter.groups(), -1, inner),
                    step.reshape(weights, filter.groups(), inner, -1));
            result = step.transpose(step.reshape(products, filter.groups(), -1, filter.phases(), outputs), 1, 2, 0, 3);
        }
        String rows = filter.groups() == 1 && filter.phases() == 1 ? result : step.flatten(result, filter.outputs());
        return step.all(
                bias.isEmpty() ? rows : graph.add("Add", rows, bias),
                windows.type(),
                step.upsampled(windows.timeline(), filter.phases()),
                step.trace().frame(node.output()),
                windows.axis());
    }

    /** The padding before and after, where {@code automatic} is their sum if the node leaves it to the runtime. */
    private static long[] pads(Node node, Signal x, long automatic) {
        String mode = node.text("auto_pad", "NOTSET");
        if (mode.equals("SAME_UPPER")) {
            return new long[] {automatic / 2, automatic - automatic / 2};
        } else if (mode.equals("SAME_LOWER") || node.attributes().containsKey("output_shape")) {
            return new long[] {automatic - automatic / 2, automatic / 2};
        }
        int axes = x.frame().length - 2;
        long[] pads = node.integers("pads", new long[2 * axes]);
        return new long[] {pads[x.axis() - 2], pads[x.axis() - 2 + axes]};
    }

    private static int attribute(Node node, String key, Signal x, int fallback) {
        long[] values = node.integers(key);
        return values.length == 0 ? fallback : (int) values[x.axis() - 2];
    }
}
