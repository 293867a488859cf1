package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.internal.graph.Permutations;
import io.millrace.engine.tensor.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Operators that make, measure, reshape, join and pad tensors. */
final class ShapeRules {
    private ShapeRules() {}

    static void addTo(Rules rules) {
        rules.add("Shape", (g, c) -> g.shape(c.raw(0)));
        rules.addSeveral(
                "ShapeN",
                (g, c) -> c.inputs(0, c.count()).stream().map(g::shape).toList());
        rules.add("Size", (g, c) -> g.reduce("ReduceProd", g.vector(Value.ints(1), g.shape(c.raw(0))), false, 0));
        rules.add("Rank", (g, c) -> g.length(g.shape(c.raw(0)), 0));

        rules.add("Fill", (g, c) -> g.expand(c.input(1), c.input(0)));
        rules.add("ZerosLike", (g, c) -> filledLike(g, c.input(0), 0));
        rules.add("OnesLike", (g, c) -> filledLike(g, c.input(0), 1));
        rules.add(
                "Range",
                (g, c) -> countsFromZero(c)
                        ? g.count(c.input(1))
                        : g.node("Range", c.input(0), c.input(1), c.input(2)).value());
        rules.add("LinSpace", ShapeRules::linSpace);
        rules.add("OneHot", ShapeRules::oneHot);
        rules.add("BroadcastTo", (g, c) -> g.expand(c.input(0), c.input(1)));
        rules.add(
                "BroadcastArgs",
                (g, c) -> g.shape(g.node("Expand", g.expand(Value.real(0), c.input(0)), c.input(1))
                        .value()));
        rules.add("Tile", ShapeRules::tile);

        rules.add("Reshape", (g, c) -> g.reshape(c.raw(0), g.flat(c.input(1))));
        rules.add("ExpandDims", (g, c) -> g.unsqueeze(c.raw(0), c.constant(1)));
        rules.add("Squeeze", ShapeRules::squeeze);
        rules.add("Transpose", (g, c) -> c.raw(0)
                .transposed(LongStream.of(c.constants(1))
                        .mapToInt(axis -> Math.floorMod(axis, c.constants(1).length))
                        .toArray()));

        rules.add("ConcatV2", (g, c) -> concat(g, c.constant(c.count() - 1), c.inputs(0, c.count() - 1)));
        rules.add("Concat", (g, c) -> concat(g, c.constant(0), c.inputs(1, c.count())));
        rules.add("Pack", (g, c) -> g.stack(c.attributes().integer("axis", 0), c.inputs(0, c.count())));
        rules.addSeveral("Unpack", ShapeRules::unpack);
        rules.addSeveral("Split", (g, c) -> split(g, c.input(1), c.constant(0), c.positive("num_split"), Value.ABSENT));
        rules.addSeveral("SplitV", ShapeRules::splitUnevenly);

        rules.add("Pad", (g, c) -> g.pad(c.input(0), c.input(1), "constant", Value.ABSENT));
        rules.add(
                "PadV2",
                (g, c) -> g.pad(
                        c.input(0),
                        c.input(1),
                        "constant",
                        g.cast(c.input(2), c.input(0).type())));
        rules.add(
                "MirrorPad",
                (g, c) -> c.attributes().text("mode", "REFLECT").equals("REFLECT")
                        ? g.pad(c.input(0), c.input(1), "reflect", Value.ABSENT)
                        : padSymmetrically(g, c.input(0), c.constants(1)));
    }

    /** Whether a {@code Range} node gives 0, 1, 2 and so on. */
    static boolean countsFromZero(NodeContext range) {
        return range.input(1).type() == DataType.INT64
                && range.input(0).isConstant()
                && range.input(2).isConstant()
                && range.constant(0) == 0
                && range.constant(2) == 1;
    }

    private static Value filledLike(TensorOps g, Value x, int filler) {
        return g.expand(Value.scalar(x.type(), filler), g.shape(x.stored())).orderedAs(x);
    }

    private static Value linSpace(TensorOps g, NodeContext c) {
        Value gaps = g.apply("Max", g.apply("Sub", c.reals(2), 1), 1);
        Value step = g.map("Div", g.map("Sub", c.reals(1), c.reals(0)), gaps);
        return g.map("Add", c.reals(0), g.apply("Mul", g.count(c.input(2)), step));
    }

    private static Value oneHot(TensorOps g, NodeContext c) {
        Value hot = g.map("Equal", g.unsqueeze(c.input(0), -1), g.count(c.input(1)));
        Value y = g.select(hot, c.input(2), c.input(3));
        int axis = y.axis(c.attributes().integer("axis", -1));
        return y.transposed(Permutations.moving(y.rank(), y.rank() - 1, axis));
    }

    private static Value tile(TensorOps g, NodeContext c) {
        Value x = c.input(0);
        long[] shape = x.shape();
        long[] times = c.input(1).withShape(x.rank()).lengths();
        Arrays.setAll(shape, i -> times[i] == 1 ? shape[i] : shape[i] == 1 ? times[i] : Value.FREE);
        return g.node("Tile", x.stored(), g.pick(c.input(1), x.axesAsStored()))
                .value()
                .orderedAs(x)
                .withShape(shape);
    }

    private static Value squeeze(TensorOps g, NodeContext c) {
        Value x = c.raw(0);
        long[] axes = c.attributes().integers("squeeze_dims");
        if (axes.length > 0) {
            return g.squeeze(x, axes);
        }
        if (!x.hasRank()) {
            return g.node("Squeeze", x).value();
        }
        // A free axis may turn out to have length one, and then goes too.
        return x.isFixed()
                ? g.squeeze(
                        x,
                        LongStream.range(0, x.rank())
                                .filter(axis -> x.length(axis) == 1)
                                .toArray())
                : Value.named(g.emitter().builder().add("Squeeze", g.emitter().name(x)), x.type(), null);
    }

    private static Value concat(TensorOps g, long axis, List<Value> parts) {
        List<Value> filled = parts.stream()
                .filter(part -> !part.isFixed() || part.count() > 0)
                .toList();
        return g.concat(axis, filled.isEmpty() ? parts : filled);
    }

    private static List<Value> unpack(TensorOps g, NodeContext c) {
        long axis = c.attributes().integer("axis", 0);
        return split(g, c.input(0), axis, c.positive("num"), Value.ABSENT).stream()
                .map(part -> g.squeeze(part, axis))
                .toList();
    }

    private static List<Value> split(TensorOps g, Value x, long axis, int count, Value sizes) {
        if (count == 1) {
            return List.of(x);
        }
        Emitter.Draft node = sizes.hasRank()
                ? g.node("Split", x.stored(), sizes)
                : g.node("Split", x.stored()).with("num_outputs", count);
        return node.with("axis", x.storedAxis(axis)).values(count).stream()
                .map(part -> part.orderedAs(x).withShapeOf(x, axis))
                .toList();
    }

    /** A size of -1 takes what the others leave. */
    private static List<Value> splitUnevenly(TensorOps g, NodeContext c) {
        Value sizes = c.input(1).withRank(1);
        if (!sizes.isConstant() || LongStream.of(c.constants(1)).anyMatch(size -> size < 0)) {
            Value taken = g.reduce("ReduceSum", g.apply("Max", sizes, 0), false, 0);
            sizes = g.select(
                    g.apply("Less", sizes, 0), g.map("Sub", g.length(c.input(0), c.constant(2)), taken), sizes);
        }
        return split(g, c.input(0), c.constant(2), c.positive("num_split"), sizes);
    }

    private static Value padSymmetrically(TensorOps g, Value x, long[] widths) {
        Value y = x;
        for (int axis = 0; axis < x.rank(); axis++) {
            List<Value> parts = new ArrayList<>(List.of(y));
            if (widths[2 * axis] > 0) {
                parts.add(
                        0,
                        g.slice(y, Value.ints(widths[2 * axis] - 1), Value.ints(Long.MIN_VALUE), Value.ints(-1), axis));
            }
            if (widths[2 * axis + 1] > 0) {
                parts.add(g.slice(y, Value.ints(-1), Value.ints(-1 - widths[2 * axis + 1]), Value.ints(-1), axis));
            }
            y = g.concat(axis, parts);
        }
        return y;
    }
}
