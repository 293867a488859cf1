package io.millrace.engine.internal.format;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Permutations;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * What rules are written in, whatever their format: ONNX's operators, and the usual ways to compose them. A format adds
 * the arguments of the node that is being translated.
 */
public abstract class Idioms {
    private final GraphBuilder graph;

    protected Idioms(GraphBuilder graph) {
        this.graph = graph;
    }

    public final GraphBuilder graph() {
        return graph;
    }

    /** Refuses the node, as one "with" the feature, if it has that. */
    public final void refuseIf(boolean present, String feature) {
        if (present) {
            throw new UnsupportedFeatureException(feature);
        }
    }

    public final String add(String op, String... operands) {
        return graph.add(op, operands);
    }

    public final GraphBuilder.Draft node(String op, String... operands) {
        return graph.node(op, operands);
    }

    public final GraphBuilder.Draft node(String op, List<String> operands) {
        return graph.node(op, operands);
    }

    /** A constant {@code int64} vector. */
    public final String ints(long... values) {
        return graph.ints(values);
    }

    /** A constant {@code int64} scalar. */
    public final String index(long value) {
        return graph.constant(Tensor.of(new long[] {value}));
    }

    public final String cast(String value, DataType type) {
        return graph.cast(value, type);
    }

    /** A length of 0 is kept from the value, and one of -1 is what remains. A constant is not copied. */
    public final String reshape(String value, long... shape) {
        return graph.constantOf(value)
                .filter(tensor -> Arrays.stream(shape).allMatch(length -> length > 0))
                .map(tensor -> graph.constant(tensor.reshape(shape)))
                .orElseGet(() -> add("Reshape", value, ints(shape)));
    }

    public final String transpose(String value, int... order) {
        boolean moves = IntStream.range(0, order.length).anyMatch(i -> order[i] != i);
        return moves ? node("Transpose", value).with("perm", order).output() : value;
    }

    /** The value with its last two axes swapped. A vector stays as it is. */
    public final String transposeMatrices(String value, int rank) {
        return rank < 2 ? value : transpose(value, Permutations.moving(rank, rank - 1, rank - 2));
    }

    public final String unsqueeze(String value, long... axes) {
        return axes.length == 0 ? value : add("Unsqueeze", value, ints(axes));
    }

    public final String squeeze(String value, long... axes) {
        return axes.length == 0 ? value : add("Squeeze", value, ints(axes));
    }

    public final String concat(long axis, String... parts) {
        return concat(axis, List.of(parts));
    }

    public final String concat(long axis, List<String> parts) {
        return parts.size() == 1
                ? parts.get(0)
                : node("Concat", parts).with("axis", axis).output();
    }

    public final String gather(String value, String indices, long axis) {
        return node("Gather", value, indices).with("axis", axis).output();
    }

    /** A gather in which the first axes of the value and of the indices go together. */
    public final String gather(String value, int rank, String indices, int indicesRank, int axis, int batchAxes) {
        // GatherND takes the axis just after the batch axes, and leaves the indices' own axes there.
        String gathered = node("GatherND", transpose(value, Permutations.moving(rank, axis, batchAxes)), unsqueeze(indices, -1))
                .with("batch_dims", batchAxes)
                .output();
        int added = indicesRank - batchAxes;
        return transpose(gathered, Permutations.moving(rank - 1 + added, batchAxes, axis, added));
    }

    public final String slice(String value, long axis, long from, long to) {
        return add("Slice", value, ints(from), ints(to), ints(axis));
    }

    public final String reversed(String value, long... axes) {
        String last = ints(Arrays.stream(axes).map(axis -> -1).toArray());
        String beyond = ints(Arrays.stream(axes).map(axis -> Long.MIN_VALUE).toArray());
        return axes.length == 0 ? value : add("Slice", value, last, beyond, ints(axes), last);
    }

    /** Reverses the first steps of each sequence in a batch. ONNX wants the batch and the time as the first two axes. */
    public final String reversedSequences(String value, int rank, String lengths, int batchAxis, int timeAxis) {
        int[] order = IntStream.concat(IntStream.of(batchAxis, timeAxis), IntStream.range(0, rank))
                .distinct()
                .toArray();
        String reversed = node("ReverseSequence", transpose(value, order), lengths)
                .with("batch_axis", 0)
                .with("time_axis", 1)
                .output();
        return transpose(reversed, Permutations.inverse(order));
    }

    /** The length of one axis of a value, as a vector of one element. */
    public final String lengthOf(String value, long axis) {
        return add("Gather", add("Shape", value), ints(axis));
    }

    /** The integers from 0 up to a scalar. */
    public final String count(String limit) {
        return add("Range", index(0), limit, index(1));
    }

    /** Whether each index is each class, with the classes along a new axis of a result of this rank. */
    public final String oneHot(String indices, String classes, int axis, int rank) {
        return add(
                "Equal",
                unsqueeze(indices, axis),
                unsqueeze(
                        count(classes), LongStream.range(1, rank - (long) axis).toArray()));
    }

    /** Chooses between values of a type. The runtime has no {@code Where} for booleans, or for signed bytes. */
    public final String select(DataType type, String condition, String yes, String no) {
        return type == DataType.BOOL || type == DataType.INT8
                ? cast(add("Where", condition, cast(yes, DataType.INT32), cast(no, DataType.INT32)), type)
                : add("Where", condition, yes, no);
    }

    /** ONNX divides integers towards zero, but its remainder has the divisor's sign. */
    public final String floorDivide(DataType type, String a, String b) {
        return type.isFloating() ? add("Floor", add("Div", a, b)) : add("Div", add("Sub", a, add("Mod", a, b)), b);
    }

    /** The remainder that has the divisor's sign. */
    public final String floorMod(DataType type, String a, String b) {
        return type.isFloating() ? add("Sub", a, add("Mul", b, floorDivide(type, a, b))) : add("Mod", a, b);
    }

    /**
     * Scaled dot-product attention.
     *
     * @param keys with their last two axes swapped
     * @param scale empty for the reciprocal of the root of a query's width
     */
    public final String attention(
            String queries, String keys, String values, String scale, UnaryOperator<String> mask) {
        String factor =
                scale.isEmpty() ? add("Reciprocal", add("Sqrt", cast(lengthOf(queries, -1), DataType.FLOAT32))) : scale;
        String scores = mask.apply(add("Mul", add("MatMul", queries, keys), factor));
        return add("MatMul", add("Softmax", scores), values);
    }

    /** Attention scores under a mask, which either is added to them or says which of them count. */
    public final String masked(String scores, String mask, DataType maskType) {
        return maskType == DataType.BOOL
                ? add("Where", mask, scores, graph.scalar(-Float.MAX_VALUE))
                : add("Add", scores, mask);
    }
}
