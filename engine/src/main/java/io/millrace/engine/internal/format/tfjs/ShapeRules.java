package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.graph.Permutations;
import io.millrace.engine.tensor.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Operators that make, measure, reshape, join and pad tensors. */
final class ShapeRules {
    private ShapeRules() {}

    static void addTo(RuleTable<NodeContext, Operand> rules) {
        rules.add("Shape", c -> c.shape(c.raw(0)));
        rules.addMultiOutput(
                "ShapeN",
                c -> c.inputs(0, c.inputCount()).stream().map(c::shape).toList());
        rules.add("Size", c -> c.reduce("ReduceProd", c.vector(Value.ints(1), c.shape(c.raw(0))), false, 0));
        rules.add("Rank", c -> c.length(c.shape(c.raw(0)), 0));

        rules.add("Fill", c -> c.expand(c.input(1), c.input(0)));
        rules.add("ZerosLike", c -> filledLike(c, c.input(0), 0));
        rules.add("OnesLike", c -> filledLike(c, c.input(0), 1));
        rules.add(
                "Range",
                c -> countsFromZero(c)
                        ? c.count(c.input(1))
                        : c.node("Range", c.input(0), c.input(1), c.input(2)).value());
        rules.add("LinSpace", ShapeRules::linSpace);
        rules.add("OneHot", ShapeRules::oneHot);
        rules.add("BroadcastTo", c -> c.expand(c.input(0), c.input(1)));
        rules.add(
                "BroadcastArgs",
                c -> c.shape(c.node("Expand", c.expand(Value.real(0), c.input(0)), c.input(1))
                        .value()));
        rules.add("Tile", ShapeRules::tile);

        rules.add("Reshape", c -> c.reshape(c.raw(0), c.flat(c.input(1))));
        rules.add("ExpandDims", c -> c.unsqueeze(c.raw(0), c.constant(1)));
        rules.add("Squeeze", ShapeRules::squeeze);
        rules.add("Transpose", c -> c.raw(0)
                .transposed(LongStream.of(c.constants(1))
                        .mapToInt(axis -> Math.floorMod(axis, c.constants(1).length))
                        .toArray()));

        rules.add("ConcatV2", c -> concat(c, c.constant(c.inputCount() - 1), c.inputs(0, c.inputCount() - 1)));
        rules.add("Concat", c -> concat(c, c.constant(0), c.inputs(1, c.inputCount())));
        rules.add("Pack", c -> c.stack(c.attributes().integer("axis", 0), c.inputs(0, c.inputCount())));
        rules.addMultiOutput("Unpack", ShapeRules::unpack);
        rules.addMultiOutput("Split", c -> split(c, c.input(1), c.constant(0), c.positive("num_split"), Value.ABSENT));
        rules.addMultiOutput("SplitV", ShapeRules::splitUnevenly);

        rules.add("Pad", c -> c.pad(c.input(0), c.input(1), "constant", Value.ABSENT));
        rules.add(
                "PadV2",
                c -> c.pad(
                        c.input(0),
                        c.input(1),
                        "constant",
                        c.cast(c.input(2), c.input(0).type())));
        rules.add(
                "MirrorPad",
                c -> c.attributes().text("mode", "REFLECT").equals("REFLECT")
                        ? c.pad(c.input(0), c.input(1), "reflect", Value.ABSENT)
                        : padSymmetrically(c, c.input(0), c.constants(1)));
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

    private static Value linSpace(NodeContext c) {
        Value gaps = c.apply("Max", c.apply("Sub", c.floats(2), 1), 1);
        Value step = c.map("Div", c.map("Sub", c.floats(1), c.floats(0)), gaps);
        return c.map("Add", c.floats(0), c.apply("Mul", c.count(c.input(2)), step));
    }

    private static Value oneHot(NodeContext c) {
        Value hot = c.map("Equal", c.unsqueeze(c.input(0), -1), c.count(c.input(1)));
        Value y = c.select(hot, c.input(2), c.input(3));
        int axis = y.axis(c.attributes().integer("axis", -1));
        return y.transposed(Permutations.moving(y.rank(), y.rank() - 1, axis));
    }

    private static Value tile(NodeContext c) {
        Value x = c.input(0);
        long[] shape = x.shape();
        long[] times = c.input(1).withShape(x.rank()).lengths();
        Arrays.setAll(shape, i -> times[i] == 1 ? shape[i] : shape[i] == 1 ? times[i] : Value.DYNAMIC);
        return c.node("Tile", x.stored(), c.pick(c.input(1), x.axesAsStored()))
                .value()
                .orderedAs(x)
                .withShape(shape);
    }

    private static Value squeeze(NodeContext c) {
        Value x = c.raw(0);
        long[] axes = c.attributes().integers("squeeze_dims");
        if (axes.length > 0) {
            return c.squeeze(x, axes);
        }
        if (!x.hasRank()) {
            return c.node("Squeeze", x).value();
        }
        // A dynamic axis may turn out to have length one, and then goes too.
        return x.isFixed()
                ? c.squeeze(
                        x,
                        LongStream.range(0, x.rank())
                                .filter(axis -> x.length(axis) == 1)
                                .toArray())
                : Value.named(c.emitter().builder().add("Squeeze", c.emitter().name(x)), x.type(), null);
    }

    private static Value concat(TensorOps g, long axis, List<Value> parts) {
        List<Value> filled = parts.stream()
                .filter(part -> !part.isFixed() || part.count() > 0)
                .toList();
        return g.concat(axis, filled.isEmpty() ? parts : filled);
    }

    private static List<Value> unpack(NodeContext c) {
        long axis = c.attributes().integer("axis", 0);
        return split(c, c.input(0), axis, c.positive("num"), Value.ABSENT).stream()
                .map(part -> c.squeeze(part, axis))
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
    private static List<Value> splitUnevenly(NodeContext c) {
        Value sizes = c.input(1).withRank(1);
        if (!sizes.isConstant() || LongStream.of(c.constants(1)).anyMatch(size -> size < 0)) {
            Value taken = c.reduce("ReduceSum", c.apply("Max", sizes, 0), false, 0);
            sizes = c.select(
                    c.apply("Less", sizes, 0), c.map("Sub", c.length(c.input(0), c.constant(2)), taken), sizes);
        }
        return split(c, c.input(0), c.constant(2), c.positive("num_split"), sizes);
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
