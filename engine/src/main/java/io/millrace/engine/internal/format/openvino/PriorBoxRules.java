package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * SSD's anchors. The inputs are the height and width of a grid and of the picture. The output has a row of relative
 * corners for the anchors of every cell, and a row of their variances.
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

    static void addTo(Rules rules) {
        rules.one("PriorBox", PriorBoxRules::bySizes);
        rules.one("PriorBoxClustered", PriorBoxRules::clustered);
    }

    private static String clustered(NodeContext op) {
        double[] widths = op.reals("width");
        double[] heights = op.reals("height");
        List<Anchor> anchors = IntStream.range(0, widths.length)
                .mapToObj(i -> new Anchor(0, 0, widths[i], heights[i], false))
                .toList();
        float across = op.real("step_w", 0) == 0 ? op.real("step", 0) : op.real("step_w");
        float down = op.real("step_h", 0) == 0 ? op.real("step", 0) : op.real("step_h");
        String step = across == 0 && down == 0 ? evenStep(op) : op.graph().floats(across, down, across, down);
        return grid(op, anchors, step, op.real("offset"), op.scalar(1));
    }

    private static String bySizes(NodeContext op) {
        List<Anchor> anchors = new ArrayList<>(dense(op));
        double[] minSizes = op.reals("min_size");
        double[] maxSizes = op.reals("max_size");
        boolean inPixels = op.flag("scale_all_sizes", true);
        op.refuseIf(!inPixels && (maxSizes.length > 0 || !anchors.isEmpty()), "relative and absolute sizes");
        List<Double> ratios = ratios(op);
        for (int i = 0; i < minSizes.length; i++) {
            anchors.add(Anchor.centred(minSizes[i], 1));
            int beforeRatios = anchors.size();
            if (inPixels || i == minSizes.length - 1) {
                double size = minSizes[inPixels ? i : 0];
                ratios.stream().skip(1).forEach(ratio -> anchors.add(Anchor.centred(size, ratio)));
            }
            if (i < maxSizes.length) {
                anchors.add(
                        op.flag("min_max_aspect_ratios_order", true) ? beforeRatios : anchors.size(),
                        Anchor.centred(Math.sqrt(minSizes[i] * maxSizes[i]), 1));
            }
            checkCount(op, anchors.size());
        }
        // MXNet's sizes and steps are shares of the picture's height.
        String unit = inPixels ? op.scalar(1) : op.slice(op.in(1, DataType.FLOAT32), 0, 0, 1);
        float step = op.real("step", 0);
        if (step == 0) {
            return grid(op, anchors, evenStep(op), 0.5, unit);
        }
        String stated =
                !inPixels && step == -1 ? op.slice(evenStep(op), 0, 1, 2) : op.add("Mul", op.scalar(step), unit);
        return grid(op, anchors, stated, op.real("offset"), unit);
    }

    /** Anchors of fixed sizes, each repeated on a small grid within the cell. */
    private static List<Anchor> dense(NodeContext op) {
        double[] sizes = op.reals("fixed_size");
        double[] densities = op.reals("density");
        List<Double> fixedRatios =
                Arrays.stream(op.reals("fixed_ratio")).boxed().toList();
        List<Anchor> anchors = new ArrayList<>();
        for (int i = 0; i < sizes.length; i++) {
            int density = (int) densities[i];
            double shift = Math.floor(sizes[i] / density);
            double first = shift / 2 - Math.floor(sizes[i] / 2);
            for (double ratio : fixedRatios.isEmpty() ? ratios(op) : fixedRatios) {
                checkCount(op, anchors.size() + (long) density * density);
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
    private static List<Double> ratios(NodeContext op) {
        List<Double> ratios = new ArrayList<>(List.of(1.0));
        for (double ratio : op.reals("aspect_ratio")) {
            if (ratios.stream().noneMatch(known -> Math.abs(known - ratio) < 1e-6)) {
                ratios.addAll(op.flag("flip", false) ? List.of(ratio, 1 / ratio) : List.of(ratio));
            }
            checkCount(op, ratios.size());
        }
        return ratios;
    }

    private static void checkCount(NodeContext op, long anchors) {
        op.refuseIf(anchors > MAX_ANCHORS, "more than " + MAX_ANCHORS + " anchors in a cell");
    }

    private static String grid(NodeContext op, List<Anchor> anchors, String step, double offset, String unit) {
        String cells = op.add(
                "Add",
                op.add(
                        "Mul",
                        op.reshape(positions(op, 0), -1, 1, 1, 1),
                        op.graph().floats(0, 1, 0, 1)),
                op.add("Mul", op.reshape(positions(op, 1), -1, 1, 1), op.graph().floats(1, 0, 1, 0)));
        String centres = op.add("Mul", op.add("Add", cells, op.scalar(offset)), step);
        String pixels = op.add("Add", centres, op.add("Mul", table(op, anchors, Anchor::corners), unit));
        String boxes = op.add("Div", pixels, asCorners(op, 1));
        double any = Double.POSITIVE_INFINITY;
        boxes = op.add(
                "Max",
                boxes,
                table(
                        op,
                        anchors,
                        anchor -> anchor.clipped
                                ? DoubleStream.of(0, 0, -any, -any)
                                : DoubleStream.of(-any, -any, -any, -any)));
        boxes = op.add(
                "Min",
                boxes,
                table(
                        op,
                        anchors,
                        anchor -> anchor.clipped
                                ? DoubleStream.of(any, any, 1, 1)
                                : DoubleStream.of(any, any, any, any)));
        if (op.flag("clip", false)) {
            boxes = op.add("Clip", boxes, op.scalar(0), op.scalar(1));
        }
        double[] variances = op.reals("variance").length == 0 ? new double[] {0.1} : op.reals("variance");
        String variance =
                op.graph().constant(Tensor.of(variances, variances.length).cast(DataType.FLOAT32));
        return op.reshape(op.concat(0, boxes, op.add("Expand", variance, op.add("Shape", boxes))), 2, -1);
    }

    private static String positions(NodeContext op, int axis) {
        String count = op.add("Gather", op.in(0, DataType.FLOAT32), op.index(axis));
        return op.add("Range", op.scalar(0), count, op.scalar(1));
    }

    private static String evenStep(NodeContext op) {
        return op.add("Div", asCorners(op, 1), asCorners(op, 0));
    }

    /** An input's height and width in the order of a box's coordinates. */
    private static String asCorners(NodeContext op, int input) {
        return op.add("Gather", op.in(input, DataType.FLOAT32), op.ints(1, 0, 1, 0));
    }

    private static String table(NodeContext op, List<Anchor> anchors, Function<Anchor, DoubleStream> row) {
        double[] values = anchors.stream().flatMapToDouble(row).toArray();
        return op.graph().constant(Tensor.of(values, anchors.size(), 4).cast(DataType.FLOAT32));
    }
}
