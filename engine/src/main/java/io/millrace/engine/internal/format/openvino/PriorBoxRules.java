package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * SSD's prior boxes, or anchors. The inputs are the sizes of the feature map and of the image. The output has one row
 * of normalised corners for the anchors of all cells, and one row of their variances.
 */
final class PriorBoxRules {
    private static final int MAX_ANCHORS = 4096;

    /**
     * An anchor in pixels, placed from the centre of its cell.
     *
     * @param clipped whether it is kept from sticking out of the picture
     */
    private record Anchor(double x, double y, double width, double height, boolean clipped) {
        static Anchor centred(double size, double ratio) {
            return new Anchor(0, 0, size * Math.sqrt(ratio), size / Math.sqrt(ratio), false);
        }

        DoubleStream corners() {
            return DoubleStream.of(x - width / 2, y - height / 2, x + width / 2, y + height / 2);
        }
    }

    private PriorBoxRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("PriorBox", PriorBoxRules::bySizes);
        rules.add("PriorBoxClustered", PriorBoxRules::clustered);
    }

    private static String clustered(NodeContext c) {
        double[] widths = c.reals("width");
        double[] heights = c.reals("height");
        List<Anchor> anchors = IntStream.range(0, widths.length)
                .mapToObj(i -> new Anchor(0, 0, widths[i], heights[i], false))
                .toList();
        float across = c.real("step_w", 0) == 0 ? c.real("step", 0) : c.real("step_w");
        float down = c.real("step_h", 0) == 0 ? c.real("step", 0) : c.real("step_h");
        String step = across == 0 && down == 0 ? evenStep(c) : c.graph().floats(across, down, across, down);
        return grid(c, anchors, step, c.real("offset"), c.scalar(1));
    }

    private static String bySizes(NodeContext c) {
        List<Anchor> anchors = new ArrayList<>(dense(c));
        double[] minSizes = c.reals("min_size");
        double[] maxSizes = c.reals("max_size");
        boolean inPixels = c.flag("scale_all_sizes", true);
        c.refuseIf(!inPixels && (maxSizes.length > 0 || !anchors.isEmpty()), "relative and absolute sizes");
        List<Double> ratios = ratios(c);
        for (int i = 0; i < minSizes.length; i++) {
            anchors.add(Anchor.centred(minSizes[i], 1));
            int beforeRatios = anchors.size();
            if (inPixels || i == minSizes.length - 1) {
                double size = minSizes[inPixels ? i : 0];
                ratios.stream().skip(1).forEach(ratio -> anchors.add(Anchor.centred(size, ratio)));
            }
            if (i < maxSizes.length) {
                anchors.add(
                        c.flag("min_max_aspect_ratios_order", true) ? beforeRatios : anchors.size(),
                        Anchor.centred(Math.sqrt(minSizes[i] * maxSizes[i]), 1));
            }
            checkCount(c, anchors.size());
        }
        // MXNet's sizes and steps are fractions of the image's height.
        String unit = inPixels ? c.scalar(1) : c.slice(c.input(1, DataType.FLOAT32), 0, 0, 1);
        float step = c.real("step", 0);
        if (step == 0) {
            return grid(c, anchors, evenStep(c), 0.5, unit);
        }
        String stated = !inPixels && step == -1 ? c.slice(evenStep(c), 0, 1, 2) : c.add("Mul", c.scalar(step), unit);
        return grid(c, anchors, stated, c.real("offset"), unit);
    }

    /** Anchors of fixed sizes, each repeated on a small grid within the cell. */
    private static List<Anchor> dense(NodeContext c) {
        double[] sizes = c.reals("fixed_size");
        double[] densities = c.reals("density");
        List<Double> fixedRatios = Arrays.stream(c.reals("fixed_ratio")).boxed().toList();
        List<Anchor> anchors = new ArrayList<>();
        for (int i = 0; i < sizes.length; i++) {
            int density = (int) densities[i];
            double shift = Math.floor(sizes[i] / density);
            double first = shift / 2 - Math.floor(sizes[i] / 2);
            for (double ratio : fixedRatios.isEmpty() ? ratios(c) : fixedRatios) {
                checkCount(c, anchors.size() + (long) density * density);
                Anchor shape = Anchor.centred(sizes[i], ratio);
                for (int at = 0; at < density * density; at++) {
                    int row = at / density;
                    anchors.add(new Anchor(
                            first + (at % density) * shift, first + row * shift, shape.width, shape.height, true));
                }
            }
        }
        return anchors;
    }

    /** The distinct aspect ratios, of which the first is one. */
    private static List<Double> ratios(NodeContext c) {
        List<Double> ratios = new ArrayList<>(List.of(1.0));
        for (double ratio : c.reals("aspect_ratio")) {
            if (ratios.stream().noneMatch(known -> Math.abs(known - ratio) < 1e-6)) {
                ratios.addAll(c.flag("flip", false) ? List.of(ratio, 1 / ratio) : List.of(ratio));
            }
            checkCount(c, ratios.size());
        }
        return ratios;
    }

    private static void checkCount(NodeContext c, long anchors) {
        c.refuseIf(anchors > MAX_ANCHORS, "more than " + MAX_ANCHORS + " anchors in a cell");
    }

    private static String grid(NodeContext c, List<Anchor> anchors, String step, double offset, String unit) {
        String cells = c.add(
                "Add",
                c.add("Mul", c.reshape(positions(c, 0), -1, 1, 1, 1), c.graph().floats(0, 1, 0, 1)),
                c.add("Mul", c.reshape(positions(c, 1), -1, 1, 1), c.graph().floats(1, 0, 1, 0)));
        String centres = c.add("Mul", c.add("Add", cells, c.scalar(offset)), step);
        String pixels = c.add("Add", centres, c.add("Mul", table(c, anchors, Anchor::corners), unit));
        String boxes = c.add("Div", pixels, asCorners(c, 1));
        double any = Double.POSITIVE_INFINITY;
        boxes = c.add(
                "Max",
                boxes,
                table(
                        c,
                        anchors,
                        anchor -> anchor.clipped
                                ? DoubleStream.of(0, 0, -any, -any)
                                : DoubleStream.of(-any, -any, -any, -any)));
        boxes = c.add(
                "Min",
                boxes,
                table(
                        c,
                        anchors,
                        anchor -> anchor.clipped
                                ? DoubleStream.of(any, any, 1, 1)
                                : DoubleStream.of(any, any, any, any)));
        if (c.flag("clip", false)) {
            boxes = c.add("Clip", boxes, c.scalar(0), c.scalar(1));
        }
        double[] variances = c.reals("variance").length == 0 ? new double[] {0.1} : c.reals("variance");
        String variance =
                c.graph().constant(Tensor.of(variances, variances.length).cast(DataType.FLOAT32));
        return c.reshape(c.concat(0, boxes, c.add("Expand", variance, c.add("Shape", boxes))), 2, -1);
    }

    private static String positions(NodeContext c, int axis) {
        String count = c.add("Gather", c.input(0, DataType.FLOAT32), c.index(axis));
        return c.add("Range", c.scalar(0), count, c.scalar(1));
    }

    private static String evenStep(NodeContext c) {
        return c.add("Div", asCorners(c, 1), asCorners(c, 0));
    }

    /** An input's height and width in the order of a box's coordinates. */
    private static String asCorners(NodeContext c, int input) {
        return c.add("Gather", c.input(input, DataType.FLOAT32), c.ints(1, 0, 1, 0));
    }

    private static String table(NodeContext c, List<Anchor> anchors, Function<Anchor, DoubleStream> row) {
        double[] values = anchors.stream().flatMapToDouble(row).toArray();
        return c.graph().constant(Tensor.of(values, anchors.size(), 4).cast(DataType.FLOAT32));
    }
}
