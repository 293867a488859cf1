package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.Permutations;
import io.millrace.engine.tensor.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The operations that rules are built from. They adapt their axes to a {@link Value}'s pending transpose where they
 * can, and pass it on to the result instead of applying it.
 */
sealed class TensorOps permits NodeContext {
    private final Emitter emitter;

    TensorOps(Emitter emitter) {
        this.emitter = emitter;
    }

    Emitter emitter() {
        return emitter;
    }

    Emitter.Draft node(String op, Value... inputs) {
        return emitter.node(op, inputs);
    }

    /** An elementwise operator, whose operands broadcast. */
    Value map(String op, Value... operands) {
        return aligned(op, List.of(operands));
    }

    /** A binary elementwise operator that casts an integer operand to float if the other is a float. */
    Value apply(String op, Value a, Value b) {
        return a.type().isFloating() == b.type().isFloating()
                ? map(op, a, b)
                : map(op, cast(a, DataType.FLOAT32), cast(b, DataType.FLOAT32));
    }

    Value apply(String op, Value a, double b) {
        return map(op, a, Value.scalar(a.type(), b));
    }

    Value select(Value condition, Value yes, Value no) {
        if (yes.type() == DataType.BOOL) {
            return map("Or", map("And", condition, yes), map("And", map("Not", condition), no));
        }
        return map("Where", condition, yes, cast(no, yes.type()));
    }

    Value cast(Value x, DataType type) {
        return x.type() == type
                ? x
                : node("Cast", x.stored()).with("to", type).value().orderedAs(x);
    }

    /**
     * Casts an integer tensor to {@code int64}. Only the model's inputs have narrower types, until they are computed
     * with.
     */
    Value widened(Value x) {
        return x.type().isFloating() || x.type() == DataType.BOOL ? x : cast(x, DataType.INT64);
    }

    Value shape(Value x) {
        if (!x.hasRank()) {
            return emitter.add("Shape", x);
        }
        if (x.isFixed()) {
            return Value.ints(x.shape());
        }
        Value stored = emitter.add("Shape", x.stored());
        Value shape = x.isContiguous()
                ? stored
                : pick(stored, Arrays.stream(x.order()).asLongStream().toArray());
        return shape.withElements(Value.elementsOf(x.shape()));
    }

    /** The length of one axis, as a scalar. */
    Value length(Value x, long axis) {
        return x.hasRank() && x.length(axis) >= 0 ? Value.integer(x.length(axis)) : element(shape(x), axis);
    }

    /** Some elements of a vector. */
    Value pick(Value vector, long... indices) {
        return gather(vector, Value.ints(indices), 0);
    }

    Value element(Value vector, long index) {
        return gather(vector, Value.integer(index), 0);
    }

    /** Scalars and vectors, joined into one vector. */
    Value vector(List<Value> parts) {
        return concat(0, parts.stream().map(this::flat).toList());
    }

    Value vector(Value... parts) {
        return vector(List.of(parts));
    }

    Value flat(Value x) {
        return x.hasRank() && x.rank() == 1 ? x : reshape(x, Value.ints(-1));
    }

    Value reshape(Value x, Value shape) {
        Value source = x.hasRank() && Emitter.keepsElementOrder(x) ? x.stored() : emitter.contiguous(x);
        if (!shape.isShapeLike()) {
            return node("Reshape", source, shape).with("allowzero", 1).value();
        }
        long[] target = shape.elements().longs();
        long[] lengths = shape.lengths();
        if (x.hasRank()
                && Arrays.equals(lengths, x.shape())
                && LongStream.of(lengths).noneMatch(n -> n == Value.DYNAMIC)) {
            return x;
        }
        boolean empty = LongStream.of(target).anyMatch(n -> n == 0);
        for (int i = 0; !empty && source.hasRank() && i < Math.min(target.length, source.rank()); i++) {
            // Zero keeps the input's length.
            target[i] = lengths[i] < Value.DYNAMIC && lengths[i] == source.length(i) ? 0 : target[i];
        }
        Emitter.Draft reshape = empty
                        || LongStream.of(target).filter(n -> n < 0).count() > 1
                ? node("Reshape", source, shape).with("allowzero", 1)
                : node(
                        "Reshape",
                        source,
                        Value.ints(
                                LongStream.of(target).map(n -> Math.max(n, -1)).toArray()));
        return reshape.value().withShape(lengths);
    }

    /** A tensor of this shape, with {@code x} broadcast over it. */
    Value expand(Value x, Value shape) {
        Value y = emitter.add("Expand", x, shape);
        return shape.isShapeLike() ? y.withShape(shape.lengths()) : y;
    }

    Value unsqueeze(Value x, long axis) {
        if (x.isContiguous()) {
            return emitter.add("Unsqueeze", x, Value.ints(axis));
        }
        int at = Math.toIntExact(axis < 0 ? axis + x.rank() + 1 : axis);
        // The new axis goes beside its spatial neighbour in memory, where a 1-D convolution needs it.
        int position = at == 0 ? 0 : at == 1 ? x.storedAxis(1) : x.storedAxis(at - 1L) + 1;
        List<Integer> order = new ArrayList<>(Arrays.stream(x.order())
                .map(i -> i < position ? i : i + 1)
                .boxed()
                .toList());
        order.add(at, position);
        return emitter.add("Unsqueeze", x.stored(), Value.ints(position))
                .transposed(order.stream().mapToInt(i -> i).toArray());
    }

    Value squeeze(Value x, long... axes) {
        return axes.length == 0
                ? x
                : without(emitter.add("Squeeze", x.stored(), Value.ints(x.storedAxes(axes))), x, axes);
    }

    Value reduce(String op, Value x, boolean keep, long... axes) {
        if (axes.length == 0) {
            return x;
        }
        long[] stored = LongStream.of(x.storedAxes(axes)).sorted().distinct().toArray();
        if (op.equals("ReduceMean")
                && x.hasRank()
                && x.rank() == 4
                && x.type().isFloating()
                && Arrays.equals(stored, new long[] {2, 3})) {
            Value pooled = emitter.add("GlobalAveragePool", x.stored()).orderedAs(x);
            return keep ? pooled : squeeze(pooled, axes);
        }
        Value y =
                node(op, x.stored(), Value.ints(stored)).with("keepdims", keep).value();
        return keep ? y.orderedAs(x) : without(y, x, axes);
    }

    Value concat(long axis, List<Value> parts) {
        if (parts.size() == 1) {
            return parts.get(0);
        }
        Value layoutSource = layoutSource(parts);
        return emitter.node(
                        "Concat",
                        parts.stream().map(part -> storedAs(part, layoutSource)).toList())
                .with("axis", layoutSource.storedAxis(axis))
                .value()
                .orderedAs(layoutSource);
    }

    Value stack(long axis, List<Value> parts) {
        return concat(axis, parts.stream().map(part -> unsqueeze(part, axis)).toList());
    }

    Value gather(Value x, Value indices, long axis) {
        if (!indices.hasRank() || indices.rank() > 1) {
            return node("Gather", x, indices).with("axis", axis).value();
        }
        Value y = node("Gather", x.stored(), indices)
                .with("axis", x.storedAxis(axis))
                .value();
        return indices.rank() == 1 ? y.orderedAs(x) : without(y, x, axis);
    }

    /** Starts, ends and steps are vectors, with one element for each of the axes. */
    Value slice(Value x, Value starts, Value ends, Value steps, long... axes) {
        Value y = emitter.add("Slice", x.stored(), starts, ends, Value.ints(x.storedAxes(axes)), steps)
                .orderedAs(x);
        return y.withShapeOf(x, axes);
    }

    Value slice(Value x, long axis, Value start, Value end) {
        return slice(x, flat(start), flat(end), Value.ints(1), axis);
    }

    /** The paddings are TensorFlow's: one row for each axis, with the widths before and after. */
    Value pad(Value x, Value paddings, String mode, Value filler) {
        int rank = x.hasRank() ? x.rank() : Math.toIntExact(paddings.length(0));
        long[] axes = x.withRank(rank).axesAsStored();
        Value widths = flat(paddings);
        Value pads = pick(
                widths,
                IntStream.range(0, 2 * rank)
                        .mapToLong(i -> 2L * axes[i % rank] + i / rank)
                        .toArray());
        if (pads.isConstant() && LongStream.of(pads.constant().longs()).allMatch(n -> n == 0)) {
            return x;
        }
        long[] shape = x.withRank(rank).shape();
        long[] known = widths.withShape(2L * rank).lengths();
        Arrays.setAll(shape, i -> known[2 * i] == 0 && known[2 * i + 1] == 0 ? shape[i] : Value.DYNAMIC);
        return node("Pad", x.stored(), pads, filler)
                .with("mode", mode)
                .value()
                .orderedAs(x)
                .withShape(shape);
    }

    /** The numbers from 0 up to a scalar. */
    Value count(Value limit) {
        return emitter.add("Range", Value.integer(0), limit, Value.integer(1))
                .withShape(limit.withRank(0).lengths());
    }

    /** Adds a broadcasting operator, with all its operands in one memory layout, which the result has too. */
    private Value aligned(String op, List<Value> operands) {
        if (operands.stream().allMatch(Value::isContiguous)
                || !operands.stream().allMatch(Value::hasRank)) {
            return emitter.node(op, operands).value();
        }
        int rank = operands.stream().mapToInt(Value::rank).max().orElse(0);
        List<Value> full = operands.stream()
                .map(operand -> hasOneElement(operand) ? operand : expandedToRank(operand, rank))
                .toList();
        Value layoutSource = layoutSource(full);
        return emitter.node(
                        op,
                        full.stream()
                                .map(x -> hasOneElement(x) ? x : storedAs(x, layoutSource))
                                .toList())
                .value()
                .orderedAs(layoutSource);
    }

    private static boolean hasOneElement(Value x) {
        return x.isContiguous() && x.isFixed() && x.count() == 1;
    }

    private Value expandedToRank(Value x, int rank) {
        if (x.rank() == rank) {
            return x;
        }
        if (!x.isConstant()) {
            return expandedToRank(unsqueeze(x, 0), rank);
        }
        long[] shape = LongStream.concat(
                        LongStream.generate(() -> 1).limit((long) rank - x.rank()), LongStream.of(x.shape()))
                .toArray();
        return Value.of(x.constant().reshape(shape));
    }

    /**
     * The operand whose layout the others take: the one with the most non-unit axes among those with a pending
     * transpose.
     */
    private static Value layoutSource(List<Value> operands) {
        return operands.stream()
                .filter(operand -> !operand.isContiguous())
                .max(Comparator.comparingLong(
                        x -> LongStream.of(x.shape()).filter(n -> n != 1).count()))
                .or(() -> operands.stream().findFirst())
                .orElseThrow(() -> new ModelException("it has too few inputs"));
    }

    private static Value storedAs(Value x, Value layoutSource) {
        return layoutSource.isContiguous() ? x : x.transposed(Permutations.inverse(layoutSource.order()));
    }

    /** Gives a result the pending transpose of {@code x}, less the axes that the operator removed. */
    private static Value without(Value stored, Value x, long... axes) {
        if (x.isContiguous()) {
            return stored;
        }
        long[] gone = LongStream.of(x.storedAxes(axes)).distinct().toArray();
        return stored.transposed(Arrays.stream(x.order())
                .filter(position -> LongStream.of(gone).noneMatch(other -> other == position))
                .map(position -> position
                        - (int) LongStream.of(gone)
                                .filter(other -> other < position)
                                .count())
                .toArray());
    }
}
