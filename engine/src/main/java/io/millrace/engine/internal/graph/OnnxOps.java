package io.millrace.engine.internal.graph;

import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Adds common ONNX operators, and common combinations of them, to a graph. Each method returns the name of the result.
 * Import rules, passes and the step derivation all build with these.
 *
 * <p>The methods are written for {@link Opsets#IMPORTED}. {@link #reshape}, {@link #transpose}, {@link #concat}, the
 * plain {@link #gather}, {@link #cast} and {@link #reduce} are also valid from opset 7, which passes need.
 */
public interface OnnxOps {
    /** The builder that gets the nodes. */
    GraphBuilder graph();

    /** The index at which a slice bound falls: a negative one counts from the end, and one out of range is clamped. */
    static int sliceBound(long index, int length) {
        return (int) Math.max(0, Math.min(length, index < 0 ? index + length : index));
    }

    /** Adds a node that has no attributes and one output. */
    default String add(String op, String... operands) {
        return node(op, operands).output();
    }

    default GraphBuilder.Draft node(String op, String... operands) {
        return node(op, List.of(operands));
    }

    /** Begins a node. It is added when its outputs are asked for. */
    default GraphBuilder.Draft node(String op, List<String> operands) {
        return graph().new Draft(op, operands);
    }

    /** Begins a node that has the operator and attributes of another. */
    default GraphBuilder.Draft copy(Node original, List<String> operands) {
        return node(original.op(), operands).withAttributesOf(original);
    }

    /** A constant {@code int64} vector. */
    default String ints(long... values) {
        return graph().constant(Tensor.of(values, values.length));
    }

    /** Reduces one axis to length one. Older opsets take the axis as an attribute. */
    default String reduce(String op, String value, long axis) {
        return graph().opset() >= (op.equals("ReduceSum") ? 13 : 18)
                ? add(op, value, ints(axis))
                : node(op, value).with("axes", new long[] {axis}).output();
    }

    /** A constant {@code int64} scalar. */
    default String index(long value) {
        return graph().constant(Tensor.of(new long[] {value}));
    }

    default String cast(String value, DataType type) {
        return node("Cast", value).with("to", type).output();
    }

    /** As in ONNX, 0 copies the input's dimension and -1 is inferred. A constant is reshaped in place, with no node. */
    default String reshape(String value, long... shape) {
        return graph().constantOf(value)
                .filter(tensor -> Arrays.stream(shape).allMatch(length -> length > 0))
                .map(tensor -> graph().constant(tensor.reshape(shape)))
                .orElseGet(() -> add("Reshape", value, ints(shape)));
    }

    default String transpose(String value, int... order) {
        boolean moves = IntStream.range(0, order.length).anyMatch(i -> order[i] != i);
        return moves ? node("Transpose", value).with("perm", order).output() : value;
    }

    /** The value with its last two axes swapped. A vector stays as it is. */
    default String transposeMatrices(String value, int rank) {
        return rank < 2 ? value : transpose(value, Permutations.moving(rank, rank - 1, rank - 2));
    }

    default String unsqueeze(String value, long... axes) {
        return axes.length == 0 ? value : add("Unsqueeze", value, ints(axes));
    }

    default String squeeze(String value, long... axes) {
        return axes.length == 0 ? value : add("Squeeze", value, ints(axes));
    }

    default String concat(long axis, String... parts) {
        return concat(axis, List.of(parts));
    }

    default String concat(long axis, List<String> parts) {
        return parts.size() == 1
                ? parts.get(0)
                : node("Concat", parts).with("axis", axis).output();
    }

    default String gather(String value, String indices, long axis) {
        return node("Gather", value, indices).with("axis", axis).output();
    }

    /** A gather with {@code batch_dims}: the leading axes of the value and of the indices are batch axes. */
    default String gather(String value, int rank, String indices, int indicesRank, int axis, int batchAxes) {
        // GatherND takes the axis just after the batch axes, and leaves the indices' own axes there.
        String gathered = node(
                        "GatherND",
                        transpose(value, Permutations.moving(rank, axis, batchAxes)),
                        unsqueeze(indices, -1))
                .with("batch_dims", batchAxes)
                .output();
        int added = indicesRank - batchAxes;
        return transpose(gathered, Permutations.moving(rank - 1 + added, batchAxes, axis, added));
    }

    default String slice(String value, long axis, long from, long to) {
        return add("Slice", value, ints(from), ints(to), ints(axis));
    }

    default String reversed(String value, long... axes) {
        String last = ints(Arrays.stream(axes).map(axis -> -1).toArray());
        String beyond = ints(Arrays.stream(axes).map(axis -> Long.MIN_VALUE).toArray());
        return axes.length == 0 ? value : add("Slice", value, last, beyond, ints(axes), last);
    }

    /** Reverses the first steps of each sequence in a batch. ONNX wants the batch and the time as the first two axes. */
    default String reversedSequences(String value, int rank, String lengths, int batchAxis, int timeAxis) {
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
    default String lengthOf(String value, long axis) {
        return add("Gather", add("Shape", value), ints(axis));
    }

    /** {@code Range(0, limit, 1)}, for a scalar limit. */
    default String count(String limit) {
        return add("Range", index(0), limit, index(1));
    }

    /** A boolean one-hot encoding of the indices. The result has this rank, and the classes lie along {@code axis}. */
    default String oneHot(String indices, String classes, int axis, int rank) {
        return add(
                "Equal",
                unsqueeze(indices, axis),
                unsqueeze(
                        count(classes), LongStream.range(1, rank - (long) axis).toArray()));
    }

    /** {@code Where} for any type. The runtime has no kernel for {@code bool} or {@code int8}, so those are cast. */
    default String select(DataType type, String condition, String yes, String no) {
        return type == DataType.BOOL || type == DataType.INT8
                ? cast(add("Where", condition, cast(yes, DataType.INT32), cast(no, DataType.INT32)), type)
                : add("Where", condition, yes, no);
    }

    /** Division that rounds down. ONNX's {@code Div} truncates integers, but its {@code Mod} has the divisor's sign. */
    default String floorDivide(DataType type, String a, String b) {
        return type.isFloating() ? add("Floor", add("Div", a, b)) : add("Div", add("Sub", a, add("Mod", a, b)), b);
    }

    /** The remainder that has the divisor's sign. */
    default String floorMod(DataType type, String a, String b) {
        return type.isFloating() ? add("Sub", a, add("Mul", b, floorDivide(type, a, b))) : add("Mod", a, b);
    }

    /**
     * Scaled dot-product attention.
     *
     * @param keys with their last two axes swapped
     * @param scale empty for the default, 1 / sqrt(head size)
     */
    default String attention(String queries, String keys, String values, String scale, UnaryOperator<String> mask) {
        String factor =
                scale.isEmpty() ? add("Reciprocal", add("Sqrt", cast(lengthOf(queries, -1), DataType.FLOAT32))) : scale;
        String scores = mask.apply(add("Mul", add("MatMul", queries, keys), factor));
        return add("MatMul", add("Softmax", scores), values);
    }

    /** Applies an attention mask. A boolean mask says which scores count, and any other is added to them. */
    default String masked(String scores, String mask, DataType maskType) {
        return maskType == DataType.BOOL
                ? add("Where", mask, scores, graph().scalar(-Float.MAX_VALUE))
                : add("Add", scores, mask);
    }
}
