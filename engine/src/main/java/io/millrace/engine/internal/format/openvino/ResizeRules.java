package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Layers that read a tensor between its elements. */
final class ResizeRules {
    /** OpenVINO's runtime uses Pillow's own coefficient, whatever the attribute says. */
    private static final float PILLOW_CUBIC = -0.5f;

    private ResizeRules() {}

    static void addTo(Rules rules) {
        rules.one("GridSample", op -> op.node("GridSample", op.in(0), op.in(1))
                .with("align_corners", op.flag("align_corners", false))
                .with(
                        "mode",
                        op.choice("mode", "bilinear", "bicubic", "nearest").replaceFirst("^bi", ""))
                .with("padding_mode", op.choice("padding_mode", "zeros", "border", "reflection"))
                .output());
        rules.one("Interpolate", ResizeRules::interpolate);
        rules.one("ROIAlign", ResizeRules::alignRegions);
    }

    /** Opset 1 takes sizes, opset 4 both sizes and scales, and opset 11 one of them; the later two may take axes. */
    private static String interpolate(NodeContext op) {
        int rank = op.rank(0);
        String mode =
                op.choice("mode", "nearest", "linear", "linear_onnx", "cubic", "bilinear_pillow", "bicubic_pillow");
        long[] axes = axes(op);
        boolean padded = isPadded(op);
        String x = op.in(0, DataType.FLOAT32);
        x = padded ? op.add("Pad", x, op.ints(pads(op))) : x;

        // The runtime blends along the last two axes of a picture, wherever its channels are.
        boolean channelsLast = !mode.equals("nearest") && rank == 4 && changes(op, axes, 1);
        long[] order = channelsLast
                ? new long[] {0, 3, 1, 2}
                : LongStream.range(0, rank).toArray();
        boolean blendable = mode.contains("cubic") ? rank == 2 || rank == 4 : rank >= 2 && rank <= 5;
        op.refuseIf(
                !mode.equals("nearest")
                        && (!blendable
                                || (rank >= 4
                                        && (changes(op, axes, (int) order[0]) || changes(op, axes, (int) order[1])))),
                "mode '" + mode + "' along axes " + Arrays.toString(axes) + " of " + rank);
        x = channelsLast ? op.transpose(x, 0, 3, 1, 2) : x;

        boolean byScales = op.opset() > 1
                && op.choice("shape_calculation_mode", "sizes", "scales").equals("scales");
        int scalesInput = op.opset() == 4 ? 2 : 1;
        GraphBuilder.Draft resize;
        if (byScales && (padded || !fallsShort(op, axes, scalesInput))) {
            String ones = op.add("Expand", op.scalar(1), op.ints(rank));
            resize = op.node("Resize", x, "", forAllAxes(op, ones, op.in(scalesInput), axes, order));
        } else {
            String sizes = byScales
                    ? op.ints(Arrays.stream(axes)
                            .map(axis -> op.output().shape()[(int) axis])
                            .toArray())
                    : op.vector(1);
            resize = op.node("Resize", x, "", "", forAllAxes(op, op.add("Shape", x), sizes, axes, order));
        }
        String y = withKernel(op, resize, mode).output();
        y = channelsLast ? op.transpose(y, 0, 2, 3, 1) : y;
        return op.type(0).isFloating() ? y : op.cast(op.add("Round", y), op.type(0));
    }

    private static long[] axes(NodeContext op) {
        if (op.opset() == 1) {
            return op.integers("axes");
        }
        int input = op.opset() == 4 ? 3 : 2;
        return op.has(input) ? op.axes(input) : LongStream.range(0, op.rank(0)).toArray();
    }

    /** Whether an axis is resized. A free one is taken to be so only where the axes are listed without the batch. */
    private static boolean changes(NodeContext op, long[] axes, int axis) {
        long before = op.shape(0)[axis];
        long after = op.output().shape()[axis];
        return Arrays.stream(axes).anyMatch(listed -> listed == axis)
                && ((before < 0 || after < 0) ? axes.length < op.rank(0) && axis > 0 : before != after);
    }

    /** OpenVINO forgives a scale such as 1/3 the last bit by which it misses a whole length; ONNX does not. */
    private static boolean fallsShort(NodeContext op, long[] axes, int scalesInput) {
        return op.isConstant(scalesInput)
                && op.value(0).isFixed()
                && op.output().isFixed()
                && IntStream.range(0, axes.length)
                        .anyMatch(
                                i -> (long) (op.constant(scalesInput).floats()[i] * (float) op.shape(0)[(int) axes[i]])
                                        != op.output().shape()[(int) axes[i]]);
    }

    /** A vector with an element for each axis in this order: the given one if the axis is listed, else the default. */
    private static String forAllAxes(NodeContext op, String defaults, String given, long[] axes, long[] order) {
        List<Long> listed = Arrays.stream(axes).boxed().toList();
        long[] picks = IntStream.range(0, order.length)
                .mapToLong(i -> listed.contains(order[i]) ? order.length + listed.indexOf(order[i]) : i)
                .toArray();
        return op.add("Gather", op.concat(0, defaults, given), op.ints(picks));
    }

    private static GraphBuilder.Draft withKernel(NodeContext op, GraphBuilder.Draft resize, String mode) {
        boolean pillow = mode.endsWith("pillow");
        String coordinates = op.opset() == 1
                ? impliedCoordinates(op, mode)
                : op.choice(
                        "coordinate_transformation_mode",
                        "half_pixel",
                        "pytorch_half_pixel",
                        "asymmetric",
                        "tf_half_pixel_for_nn",
                        "align_corners");
        resize.with("coordinate_transformation_mode", pillow ? "half_pixel" : coordinates);
        if (mode.equals("nearest")) {
            String rounding = op.opset() == 1
                    ? "simple"
                    : op.choice("nearest_mode", "round_prefer_floor", "round_prefer_ceil", "floor", "ceil", "simple");
            // The runtime's name for rounding up when shrinking and down when growing is the empty one.
            return resize.with("mode", "nearest").with("nearest_mode", rounding.replace("simple", ""));
        }
        // OpenVINO's runtime heeds `antialias` only for volumes, and there in a way that ONNX has not.
        if (mode.equals("linear") && op.rank(0) > 4 && op.flag("antialias", false)) {
            throw op.refuse("antialias");
        }
        if (pillow) {
            resize.with("antialias", true).with("exclude_outside", true);
        }
        return mode.contains("cubic")
                ? resize.with("mode", "cubic")
                        .with("cubic_coeff_a", pillow ? PILLOW_CUBIC : op.real("cube_coeff", -0.75f))
                : resize.with("mode", "linear");
    }

    /** Opset 1 has no attribute for them, and its runtime chooses by the axes. */
    private static String impliedCoordinates(NodeContext op, String mode) {
        if (op.flag("align_corners", true)) {
            return "align_corners";
        }
        boolean picture = op.rank(0) == 4 && Arrays.equals(axes(op), new long[] {2, 3});
        return mode.startsWith("linear") && !picture && !isPadded(op) ? "half_pixel" : "asymmetric";
    }

    private static long[] pads(NodeContext op) {
        return Window.joined(op.integers("pads_begin", op.rank(0), 0), op.integers("pads_end", op.rank(0), 0));
    }

    private static boolean isPadded(NodeContext op) {
        return Arrays.stream(pads(op)).anyMatch(pad -> pad != 0);
    }

    private static String alignRegions(NodeContext op) {
        String aligned = op.choice("aligned_mode", "asymmetric", "half_pixel_for_nn", "half_pixel");
        op.choice("mode", "avg");
        // OpenVINO's `half_pixel` moves a region by half a pixel before it is scaled, too.
        String regions = aligned.equals("half_pixel") ? op.add("Add", op.in(1), op.scalar(0.5)) : op.in(1);
        return op.node("RoiAlign", op.in(0), regions, op.in(2, DataType.INT64))
                .with(
                        "coordinate_transformation_mode",
                        aligned.equals("asymmetric") ? "output_half_pixel" : "half_pixel")
                .with("output_height", op.integer("pooled_h"))
                .with("output_width", op.integer("pooled_w"))
                .with("sampling_ratio", op.integer("sampling_ratio"))
                .with("spatial_scale", op.real("spatial_scale"))
                .output();
    }
}
