package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Interpolation, grid sampling and ROI align. */
final class ResizeRules {
    /** OpenVINO's runtime uses Pillow's own coefficient, whatever the attribute says. */
    private static final float PILLOW_CUBIC = -0.5f;

    private ResizeRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("GridSample", c -> c.node("GridSample", c.input(0), c.input(1))
                .with("align_corners", c.flag("align_corners", false))
                .with("mode", c.choice("mode", "bilinear", "bicubic", "nearest").replaceFirst("^bi", ""))
                .with("padding_mode", c.choice("padding_mode", "zeros", "border", "reflection"))
                .output());
        rules.add("Interpolate", ResizeRules::interpolate);
        rules.add("ROIAlign", ResizeRules::alignRegions);
    }

    /** Opset 1 takes sizes, opset 4 both sizes and scales, and opset 11 one of them; the later two may take axes. */
    private static String interpolate(NodeContext c) {
        int rank = c.rank(0);
        String mode =
                c.choice("mode", "nearest", "linear", "linear_onnx", "cubic", "bilinear_pillow", "bicubic_pillow");
        long[] axes = axes(c);
        boolean padded = isPadded(c);
        String x = c.input(0, DataType.FLOAT32);
        x = padded ? c.add("Pad", x, c.ints(pads(c))) : x;

        // The runtime interpolates only along the last two of four axes, so an NHWC input is transposed.
        boolean channelsLast = !mode.equals("nearest") && rank == 4 && changes(c, axes, 1);
        long[] order = channelsLast
                ? new long[] {0, 3, 1, 2}
                : LongStream.range(0, rank).toArray();
        boolean interpolable = mode.contains("cubic") ? rank == 2 || rank == 4 : rank >= 2 && rank <= 5;
        c.refuseIf(
                !mode.equals("nearest")
                        && (!interpolable
                                || (rank >= 4
                                        && (changes(c, axes, (int) order[0]) || changes(c, axes, (int) order[1])))),
                "mode '" + mode + "' along axes " + Arrays.toString(axes) + " of " + rank);
        x = channelsLast ? c.transpose(x, 0, 3, 1, 2) : x;

        boolean byScales = c.opset() > 1
                && c.choice("shape_calculation_mode", "sizes", "scales").equals("scales");
        int scalesInput = c.opset() == 4 ? 2 : 1;
        GraphBuilder.Draft resize;
        if (byScales && (padded || !roundsDownInOnnx(c, axes, scalesInput))) {
            String ones = c.add("Expand", c.scalar(1), c.ints(rank));
            resize = c.node("Resize", x, "", forAllAxes(c, ones, c.input(scalesInput), axes, order));
        } else {
            String sizes = byScales
                    ? c.ints(Arrays.stream(axes)
                            .map(axis -> c.output().shape()[(int) axis])
                            .toArray())
                    : c.vector(1);
            resize = c.node("Resize", x, "", "", forAllAxes(c, c.add("Shape", x), sizes, axes, order));
        }
        String y = withKernel(c, resize, mode).output();
        y = channelsLast ? c.transpose(y, 0, 2, 3, 1) : y;
        return c.type(0).isFloating() ? y : c.cast(c.add("Round", y), c.type(0));
    }

    private static long[] axes(NodeContext c) {
        if (c.opset() == 1) {
            return c.integers("axes");
        }
        int input = c.opset() == 4 ? 3 : 2;
        return c.has(input) ? c.axes(input) : LongStream.range(0, c.rank(0)).toArray();
    }

    /**
     * Whether an axis is resized. A dynamic one is assumed to be, unless it is the batch or the layer lists all axes.
     */
    private static boolean changes(NodeContext c, long[] axes, int axis) {
        long before = c.shape(0)[axis];
        long after = c.output().shape()[axis];
        return Arrays.stream(axes).anyMatch(listed -> listed == axis)
                && ((before < 0 || after < 0) ? axes.length < c.rank(0) && axis > 0 : before != after);
    }

    /** Whether ONNX would compute a smaller output than OpenVINO, which adds an epsilon for scales such as 1/3. */
    private static boolean roundsDownInOnnx(NodeContext c, long[] axes, int scalesInput) {
        return c.isConstant(scalesInput)
                && c.value(0).isFixed()
                && c.output().isFixed()
                && IntStream.range(0, axes.length)
                        .anyMatch(i -> (long) (c.constant(scalesInput).floats()[i] * (float) c.shape(0)[(int) axes[i]])
                                != c.output().shape()[(int) axes[i]]);
    }

    /** Expands values for the listed axes to all axes in {@code order}, with defaults for the others. */
    private static String forAllAxes(NodeContext c, String defaults, String given, long[] axes, long[] order) {
        List<Long> listed = Arrays.stream(axes).boxed().toList();
        long[] picks = IntStream.range(0, order.length)
                .mapToLong(i -> listed.contains(order[i]) ? order.length + listed.indexOf(order[i]) : i)
                .toArray();
        return c.add("Gather", c.concat(0, defaults, given), c.ints(picks));
    }

    private static GraphBuilder.Draft withKernel(NodeContext c, GraphBuilder.Draft resize, String mode) {
        boolean pillow = mode.endsWith("pillow");
        String coordinates = c.opset() == 1
                ? impliedCoordinates(c, mode)
                : c.choice(
                        "coordinate_transformation_mode",
                        "half_pixel",
                        "pytorch_half_pixel",
                        "asymmetric",
                        "tf_half_pixel_for_nn",
                        "align_corners");
        resize.with("coordinate_transformation_mode", pillow ? "half_pixel" : coordinates);
        if (mode.equals("nearest")) {
            String rounding = c.opset() == 1
                    ? "simple"
                    : c.choice("nearest_mode", "round_prefer_floor", "round_prefer_ceil", "floor", "ceil", "simple");
            // The runtime spells "simple" mode (round up when shrinking, down when growing) as the empty string.
            return resize.with("mode", "nearest").with("nearest_mode", rounding.replace("simple", ""));
        }
        // OpenVINO applies `antialias` only to 5-D inputs, with a filter that ONNX does not have.
        if (mode.equals("linear") && c.rank(0) > 4 && c.flag("antialias", false)) {
            throw c.refuse("antialias");
        }
        if (pillow) {
            resize.with("antialias", true).with("exclude_outside", true);
        }
        return mode.contains("cubic")
                ? resize.with("mode", "cubic")
                        .with("cubic_coeff_a", pillow ? PILLOW_CUBIC : c.real("cube_coeff", -0.75f))
                : resize.with("mode", "linear");
    }

    /** Opset 1 has no {@code coordinate_transformation_mode}, and OpenVINO chooses one by the axes. */
    private static String impliedCoordinates(NodeContext c, String mode) {
        if (c.flag("align_corners", true)) {
            return "align_corners";
        }
        boolean picture = c.rank(0) == 4 && Arrays.equals(axes(c), new long[] {2, 3});
        return mode.startsWith("linear") && !picture && !isPadded(c) ? "half_pixel" : "asymmetric";
    }

    private static long[] pads(NodeContext c) {
        return Window.joined(c.integers("pads_begin", c.rank(0), 0), c.integers("pads_end", c.rank(0), 0));
    }

    private static boolean isPadded(NodeContext c) {
        return Arrays.stream(pads(c)).anyMatch(pad -> pad != 0);
    }

    private static String alignRegions(NodeContext c) {
        String aligned = c.choice("aligned_mode", "asymmetric", "half_pixel_for_nn", "half_pixel");
        c.choice("mode", "avg");
        // OpenVINO's `half_pixel` moves a region by half a pixel before it is scaled, too.
        String regions = aligned.equals("half_pixel") ? c.add("Add", c.input(1), c.scalar(0.5)) : c.input(1);
        return c.node("RoiAlign", c.input(0), regions, c.input(2, DataType.INT64))
                .with(
                        "coordinate_transformation_mode",
                        aligned.equals("asymmetric") ? "output_half_pixel" : "half_pixel")
                .with("output_height", c.integer("pooled_h"))
                .with("output_width", c.integer("pooled_w"))
                .with("sampling_ratio", c.integer("sampling_ratio"))
                .with("spatial_scale", c.real("spatial_scale"))
                .output();
    }
}
