package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.graph.Permutations;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Resizing and cropping pictures, and moving blocks of pixels to and from other axes. */
final class ImageRules {
    private ImageRules() {}

    static void addTo(RuleTable<NodeContext, Operand> rules) {
        rules.add("ResizeBilinear", c -> resize(c, c.floats(0), "linear"));
        rules.add(
                "ResizeNearestNeighbor",
                c -> c.cast(resize(c, c.floats(0), "nearest"), c.input(0).type()));
        rules.add("CropAndResize", ImageRules::cropAndResize);
        rules.add("DepthToSpace", c -> {
            DataFormat format = DataFormat.of(c, 4);
            return format.fromChannelsFirst(c.node("DepthToSpace", format.toChannelsFirst(c.floats(0)))
                    .with("blocksize", c.positive("block_size"))
                    .value());
        });
        rules.add("SpaceToBatchND", ImageRules::spaceToBatch);
        rules.add("BatchToSpaceND", c -> cropped(c, ConvolutionRules.dilated(c).orElseGet(() -> batchToSpace(c))));
    }

    private static Value resize(NodeContext c, Value picture, String mode) {
        Value size = c.flat(c.input(1)).withShape(2);
        long[] target = size.lengths();
        Value x = picture.withRank(4);
        // An NHWC input is resized before it is transposed, because resizing usually makes it smaller.
        DataFormat format = new DataFormat(!x.isContiguous(), 4);
        Value stored = format.toChannelsFirst(x);
        long[] axes = x.isContiguous() ? new long[] {0, 1, 2, 3} : new long[] {0, 3, 1, 2};
        boolean corners = c.attributes().flag("align_corners");
        boolean centres = c.attributes().flag("half_pixel_centers");
        Emitter.Draft node;
        if (IntStream.range(0, 2)
                .allMatch(i -> target[i] > 0 && x.length(i + 1L) > 0 && target[i] % x.length(i + 1L) == 0)) {
            float[] scales = {1, (float) target[0] / (float) x.length(1), (float) target[1] / (float) x.length(2), 1};
            node = c.node("Resize", stored, Value.ABSENT, c.pick(Value.of(Tensor.of(scales, 4)), axes));
        } else {
            node = c.node(
                    "Resize",
                    stored,
                    Value.ABSENT,
                    Value.ABSENT,
                    c.pick(c.vector(c.length(x, 0), size, c.length(x, 3)), axes));
        }
        Value y = node.with("mode", mode)
                .with(
                        "coordinate_transformation_mode",
                        corners ? "align_corners" : centres ? "half_pixel" : "asymmetric")
                .with("nearest_mode", corners || centres ? "round_prefer_ceil" : "floor")
                .value();
        return format.fromChannelsFirst(y).withShape(x.length(0), target[0], target[1], x.length(3));
    }

    /**
     * Gathers the one (nearest) or four (bilinear) neighbours of each output pixel, and sums them with their weights.
     */
    private static Value cropAndResize(NodeContext c) {
        Value pictures = c.floats(0).withRank(4);
        Samples rows = Samples.along(c, pictures, 0);
        Samples columns = Samples.along(c, pictures, 1);
        Value pixels = c.reshape(pictures, c.vector(Value.ints(-1), c.length(pictures, 3)));
        Value firstRow = c.reshape(c.map("Mul", c.input(2), c.length(pictures, 1)), Value.ints(-1, 1, 1));
        Value sum = Value.real(0);
        for (Neighbour row : rows.neighbours()) {
            Value rowStart = c.map("Mul", c.map("Add", firstRow, row.index()), c.length(pictures, 2));
            for (Neighbour column : columns.neighbours()) {
                Value weight = c.unsqueeze(c.map("Mul", row.weight(), column.weight()), -1);
                sum = c.map(
                        "Add", sum, c.map("Mul", c.gather(pixels, c.map("Add", rowStart, column.index()), 0), weight));
            }
        }
        Value inside = c.unsqueeze(c.map("And", rows.inside(), columns.inside()), -1);
        return c.select(inside, sum, Value.real(c.attributes().real("extrapolation_value", 0)));
    }

    private record Neighbour(Value index, Value weight) {}

    /** The sampling positions along the rows or the columns, shaped to broadcast to {@code [boxes, height, width]}. */
    private record Samples(List<Neighbour> neighbours, Value inside) {
        static Samples along(NodeContext c, Value pictures, int axis) {
            long count = c.positive("crop_size", c.constants(3))[axis];
            Value last = c.apply("Sub", c.cast(c.length(pictures, axis + 1L), DataType.FLOAT32), 1);
            Value from = c.gather(c.floats(1), Value.ints(axis), 1);
            Value to = c.gather(c.floats(1), Value.ints(axis + 2L), 1);
            Value share = count == 1
                    ? Value.real(0.5)
                    : c.apply("Div", c.count(Value.integer(count)), Value.real(count - 1.0));
            Value at = c.unsqueeze(
                    c.map("Mul", c.map("Add", from, c.map("Mul", c.map("Sub", to, from), share)), last), 2L - axis);
            Value clamped = c.map("Min", c.apply("Max", at, 0), last);
            boolean nearest = c.attributes().text("method", "bilinear").equals("nearest");
            Value low = c.map("Floor", nearest ? c.apply("Add", clamped, 0.5) : clamped);
            Value beyond = c.map("Sub", clamped, low);
            List<Neighbour> neighbours = nearest
                    ? List.of(new Neighbour(c.cast(low, DataType.INT64), Value.real(1)))
                    : List.of(
                            new Neighbour(c.cast(low, DataType.INT64), c.map("Sub", Value.real(1), beyond)),
                            new Neighbour(c.cast(c.map("Ceil", clamped), DataType.INT64), beyond));
            return new Samples(neighbours, c.map("Equal", at, clamped));
        }
    }

    /** {@code [batch, length, rest]} becomes {@code [block * batch, length / block, rest]}, for each blocked axis. */
    private static Value spaceToBatch(NodeContext c) {
        long[] blocks = c.positive("block_shape", c.constants(1));
        Value y = paddedForBlocks(c);
        for (int axis = blocks.length; axis > 0; axis--) {
            Value block = Value.integer(blocks[axis - 1]);
            List<Value> shape = lengths(c, y);
            shape.set(axis, c.map("Div", shape.get(axis), block));
            List<Value> split = new ArrayList<>(shape);
            split.add(axis + 1, block);
            shape.set(0, c.map("Mul", shape.get(0), block));
            int[] order = Permutations.moving(y.rank() + 1, axis + 1, 0);
            y = c.reshape(c.reshape(y, c.vector(split)).transposed(order), c.vector(shape));
        }
        return y;
    }

    /** The input of a {@code SpaceToBatchND} node, with its paddings. */
    static Value paddedForBlocks(NodeContext c) {
        Value x = c.input(0);
        Value after = Value.ints(new long[2 * Math.max(x.rank() - 1 - c.constants(1).length, 0)]);
        return c.pad(x, c.vector(Value.ints(0, 0), c.input(2), after), "constant", Value.ABSENT);
    }

    private static Value cropped(NodeContext c, Value whole) {
        Value y = whole;
        for (int axis = 1; axis <= c.constants(1).length; axis++) {
            Value crops = c.element(c.input(2), axis - 1L);
            if (!crops.isConstant() || LongStream.of(crops.constant().longs()).anyMatch(n -> n != 0)) {
                y = c.slice(y, axis, c.element(crops, 0), c.map("Sub", c.length(y, axis), c.element(crops, 1)));
            }
        }
        return y;
    }

    private static Value batchToSpace(NodeContext c) {
        long[] blocks = c.positive("block_shape", c.constants(1));
        Value y = c.input(0);
        for (int axis = 1; axis <= blocks.length; axis++) {
            Value block = Value.integer(blocks[axis - 1]);
            List<Value> shape = lengths(c, y);
            shape.set(0, c.map("Div", shape.get(0), block));
            List<Value> split = new ArrayList<>(shape);
            split.add(0, block);
            shape.set(axis, c.map("Mul", shape.get(axis), block));
            int[] order = Permutations.moving(y.rank() + 1, 0, axis + 1);
            y = c.reshape(c.reshape(y, c.vector(split)).transposed(order), c.vector(shape));
        }
        return y;
    }

    private static List<Value> lengths(TensorOps g, Value x) {
        return new ArrayList<>(LongStream.range(0, x.rank())
                .mapToObj(axis -> g.length(x, axis))
                .toList());
    }
}
