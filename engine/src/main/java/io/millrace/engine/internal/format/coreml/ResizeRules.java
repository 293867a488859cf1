package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;

/** Resizing and grid sampling, over the last two axes. */
final class ResizeRules {
    private static final String CROPPED = "tf_crop_and_resize";
    private static final Map<String, String> COORDINATE_MODES = Map.of(
            "default", "asymmetric",
            "strict_align_corners", "align_corners",
            "align_corners", "align_corners",
            "unalign_corners", "half_pixel",
            "offset_corners", CROPPED);

    private ResizeRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("upsample_nearest_neighbor", c -> nearest(scaled(c), "asymmetric", "floor"));
        rules.add("upsample_bilinear", ResizeRules::upsampleBilinear);
        rules.add("resize_nearest_neighbor", c -> nearestToCentre(sized(c, "", targetSize(c), 2)));
        rules.add("resize_bilinear", c -> linear(c, targetSize(c), 2));
        rules.add("resize", ResizeRules::resize);
        rules.add("resample", ResizeRules::resample);
    }

    private static String upsampleBilinear(NodeContext c) {
        boolean corners = c.integer("align_corners", 1) != 0;
        boolean centres = c.integer("half_pixel_centers", corners ? 0 : 1) != 0;
        c.refuseIf(corners && centres, "both align_corners and half_pixel_centers");
        return linear(scaled(c), corners ? "align_corners" : centres ? "half_pixel" : "asymmetric");
    }

    /** A length of zero keeps the input's. */
    private static String resize(NodeContext c) {
        int count = (int) c.integer("resized_dims");
        c.refuseIf(count != 1 && count != 2, "more than two resized_dims");
        String given = c.add("Slice", c.value("shape"), c.ints(-count), c.ints(Long.MAX_VALUE));
        String sizes = c.add("Where", c.add("Equal", given, c.ints(0)), lengths(c, count), given);
        if (c.choice("interpolation_mode", "linear", Map.of("linear", true, "nearest_neighbor", false))) {
            return linear(c, sizes, count);
        }
        c.choice("sampling_mode", "default", Map.of("default", true));
        return nearestToCentre(sized(c, "", sizes, count));
    }

    /** {@code OFFSET_CORNERS} equals a crop-and-resize that leaves out half an output pixel at each end. */
    private static String linear(NodeContext c, String sizes, int count) {
        String grid = c.choice("sampling_mode", "default", COORDINATE_MODES);
        long[] result = Arrays.copyOfRange(c.result().shape(), c.rank() - count, c.rank());
        c.refuseIf(
                c.text("sampling_mode", "").equalsIgnoreCase("align_corners")
                        && Arrays.stream(result).anyMatch(n -> n == 1),
                "sampling_mode 'ALIGN_CORNERS' and a length of one");
        if (!grid.equals(CROPPED)) {
            return linear(sized(c, "", sizes, count), grid);
        }
        String margin = c.add("Div", c.scalar(0.5), c.cast(sizes, DataType.FLOAT32));
        String region = c.concat(0, margin, c.add("Sub", c.scalar(1), margin));
        return linear(sized(c, region, sizes, count), grid);
    }

    private static String linear(GraphBuilder.Draft node, String grid) {
        return node.with("mode", "linear")
                .with("coordinate_transformation_mode", grid)
                .output();
    }

    private static String nearestToCentre(GraphBuilder.Draft node) {
        return nearest(node, "half_pixel", "round_prefer_ceil");
    }

    private static String nearest(GraphBuilder.Draft node, String grid, String rounding) {
        return node.with("mode", "nearest")
                .with("coordinate_transformation_mode", grid)
                .with("nearest_mode", rounding)
                .output();
    }

    /** A fractional scale only determines the output size; the sampling positions then follow from that size. */
    private static GraphBuilder.Draft scaled(NodeContext c) {
        float height = (float) c.real("scale_factor_height", 1);
        float width = (float) c.real("scale_factor_width", 1);
        if (height % 1 != 0 || width % 1 != 0) {
            String lengths = c.cast(lengths(c, 2), DataType.FLOAT32);
            String sizes = c.add("Mul", lengths, c.graph().floats(height, width));
            return sized(c, "", c.cast(sizes, DataType.INT64), 2);
        }
        float[] factors = new float[c.rank()];
        Arrays.fill(factors, 1);
        factors[c.rank() - 2] = height;
        factors[c.rank() - 1] = width;
        return c.node("Resize", c.x(), "", c.graph().floats(factors));
    }

    private static GraphBuilder.Draft sized(NodeContext c, String region, String sizes, int count) {
        return c.node("Resize", c.x(), region, "", sizes)
                .with("axes", IntStream.range(c.rank() - count, c.rank()).toArray());
    }

    private static String targetSize(NodeContext c) {
        return c.ints(c.integer("target_size_height", 1), c.integer("target_size_width", 1));
    }

    private static String lengths(NodeContext c, int count) {
        return c.node("Shape", c.x()).with("start", -count).output();
    }

    private static String resample(NodeContext c) {
        String padding = c.choice(
                "padding_mode", "", Map.of("constant", "zeros", "border", "border", "reflection", "reflection"));
        c.refuseIf(padding.equals("zeros") && c.real("padding_value") != 0, "a padding_value other than zero");
        String grid = c.value("coordinates", DataType.FLOAT32);
        if (c.choice(
                "coordinates_mode", "", Map.of("normalized_minus_one_to_one", false, "normalized_zero_to_one", true))) {
            grid = c.add("Sub", c.add("Add", grid, grid), c.scalar(1));
        }
        return c.node("GridSample", c.x(), grid)
                .with("mode", c.choice("sampling_mode", "", Map.of("bilinear", "linear", "nearest", "nearest")))
                .with("padding_mode", padding)
                .with("align_corners", c.flag("align_corners"))
                .output();
    }
}
