package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.UnsupportedFeatureException;
import io.millrace.engine.internal.graph.Permutations;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A TensorFlow tensor during the import. It is a lazy transpose of a value in the ONNX graph, which is called the
 * stored tensor. It is contiguous if no transpose is pending.
 *
 * <p>An unknown dimension is negative: {@link #DYNAMIC}, or a smaller number, which is a symbol for one dynamic axis of
 * one input. A small integer tensor, such as a shape, may be partly known, with such symbols for its other elements.
 */
final class Value implements Operand {
    static final long DYNAMIC = -1;

    /** An optional input that is left out. */
    static final Value ABSENT = new Value("", DataType.UNDEFINED, null, new int[0], null);

    /** An offset that encodes a symbolic dimension as a tensor element, far from any integer that a model uses. */
    private static final long UNKNOWN = Long.MIN_VALUE / 2;

    private static final int MAX_RANK = 32;

    private final String name;
    private final DataType type;
    private final long @Nullable [] storedShape;
    private final int[] order;
    private final @Nullable Tensor known;

    private Value(String name, DataType type, long @Nullable [] storedShape, int[] order, @Nullable Tensor known) {
        if (order.length > MAX_RANK) {
            throw new ModelException("a tensor has " + order.length + " axes; the limit is " + MAX_RANK);
        }
        this.name = name;
        this.type = type;
        this.storedShape = storedShape;
        this.order = order;
        this.known = known;
    }

    /** A value of the graph, whose shape is null if not even its rank is known. */
    static Value named(String name, DataType type, long @Nullable [] shape) {
        return new Value(name, type, shape, identity(shape == null ? 0 : shape.length), null);
    }

    static Value of(Tensor constant) {
        return new Value("", constant.type(), constant.shape(), identity(constant.rank()), constant);
    }

    static Value ints(long... values) {
        return of(Tensor.of(values, values.length));
    }

    static Value integer(long value) {
        return of(Tensor.of(new long[] {value}));
    }

    static Value real(double value) {
        return of(Tensor.of(new float[] {(float) value}));
    }

    static Value scalar(DataType type, double value) {
        return of(Tensor.of(new double[] {value}).cast(type));
    }

    /** Encodes dimensions, symbolic ones too, as the elements of a partly known tensor. */
    static Tensor elementsOf(long... lengths) {
        return Tensor.of(
                Arrays.stream(lengths).map(n -> n < 0 ? UNKNOWN + n : n).toArray(), lengths.length);
    }

    static int[] identity(int rank) {
        return IntStream.range(0, rank).toArray();
    }

    /** The name in the graph. A constant has none until a node reads it. */
    String name() {
        return name;
    }

    DataType type() {
        return type;
    }

    boolean hasRank() {
        return storedShape != null;
    }

    int rank() {
        return shape().length;
    }

    long[] shape() {
        long[] stored = storedShape;
        if (stored == null) {
            throw new UnsupportedFeatureException("an input of unknown rank; export the model with its inputs' shapes");
        }
        return Arrays.stream(order).mapToLong(axis -> stored[axis]).toArray();
    }

    long length(long axis) {
        return shape()[axis(axis)];
    }

    boolean isFixed() {
        return hasRank() && Arrays.stream(shape()).allMatch(length -> length >= 0);
    }

    /** Checks an axis against the rank, and makes a negative one positive. */
    int axis(long axis) {
        int rank = rank();
        if (axis < -rank || axis >= rank) {
            throw new ModelException("a tensor of rank " + rank + " has no axis " + axis);
        }
        return (int) (axis < 0 ? axis + rank : axis);
    }

    /** The stored position of each axis. */
    int[] order() {
        return order.clone();
    }

    int storedAxis(long axis) {
        return hasRank() ? order[axis(axis)] : Math.toIntExact(axis);
    }

    long[] storedAxes(long... axes) {
        return Arrays.stream(axes).map(this::storedAxis).toArray();
    }

    /** The axis at each stored position. */
    long[] axesAsStored() {
        return Arrays.stream(Permutations.inverse(order)).asLongStream().toArray();
    }

    boolean isContiguous() {
        return Arrays.equals(order, identity(order.length));
    }

    /** The stored tensor, without the pending transpose. */
    Value stored() {
        return isContiguous() ? this : named(name, type, storedShape);
    }

    /** A lazy transpose: axis {@code i} of the result is axis {@code axes[i]} of this. It adds no node. */
    Value transposed(int... axes) {
        if (Arrays.equals(axes, order) && isContiguous()) {
            return this;
        }
        if (!Arrays.equals(
                Arrays.stream(axes).sorted().toArray(),
                identity(withRank(axes.length).rank()))) {
            throw new ModelException(Arrays.toString(axes) + " is no order of the axes of its input");
        }
        Value ranked = withRank(axes.length);
        return isConstant()
                ? of(constant().transpose(axes))
                : new Value(
                        name,
                        type,
                        ranked.storedShape,
                        Arrays.stream(axes).map(i -> ranked.order[i]).toArray(),
                        null);
    }

    /** This tensor with the pending transpose of {@code other}, for a result that was computed on a stored tensor. */
    Value orderedAs(Value other) {
        return other.isContiguous() ? this : transposed(other.order);
    }

    /** The same tensor, taken to have this rank if it had none. */
    Value withRank(int rank) {
        return hasRank()
                ? this
                : named(
                        name,
                        type,
                        LongStream.generate(() -> DYNAMIC).limit(rank).toArray());
    }

    /** The same tensor, with dimensions that the operator guarantees but the runtime did not infer. */
    Value withShape(long... shape) {
        if (isFixed() || (hasRank() && rank() != shape.length)) {
            return this;
        }
        Value ranked = withRank(shape.length);
        long[] stored = ranked.stored().shape();
        for (int i = 0; i < shape.length; i++) {
            if (shape[i] != DYNAMIC && stored[ranked.order[i]] < 0) {
                stored[ranked.order[i]] = shape[i];
            }
        }
        return new Value(name, type, stored, ranked.order, null);
    }

    /** The same tensor, which has the lengths of {@code other} but for some axes. */
    Value withShapeOf(Value other, long... changedAxes) {
        if (!other.hasRank()) {
            return this;
        }
        long[] shape = other.shape();
        LongStream.of(changedAxes).forEach(axis -> shape[other.axis(axis)] = DYNAMIC);
        return withShape(shape);
    }

    /** The same tensor, whose elements are known in part or in whole. */
    Value withElements(Tensor elements) {
        return Arrays.stream(elements.longs()).anyMatch(Value::isUnknown)
                ? new Value(name, type, elements.shape(), identity(elements.rank()), elements)
                : of(elements);
    }

    boolean isConstant() {
        return known != null && name.isEmpty();
    }

    boolean isPartlyKnown() {
        return known != null;
    }

    Tensor constant() {
        if (!isConstant()) {
            throw new UnsupportedFeatureException("an input that is not constant");
        }
        return elements();
    }

    /** The elements of an integer tensor of a static shape, with encoded symbols for those that are not known. */
    Tensor elements() {
        if (known != null) {
            return known;
        }
        if (!isShapeLike()) {
            throw new ModelException("an input that must be a short vector of integers is" + spec("", false));
        }
        return elementsOf(LongStream.generate(() -> DYNAMIC).limit(count()).toArray())
                .reshape(shape());
    }

    /** The elements of an integer tensor as lengths: negative where they are not known. */
    long[] lengths() {
        return Arrays.stream(elements().longs())
                .map(n -> isUnknown(n) ? n - UNKNOWN : Math.max(n, DYNAMIC))
                .toArray();
    }

    /** Whether this is an integer tensor that is small enough for its elements to be tracked symbolically. */
    boolean isShapeLike() {
        return type == DataType.INT64 && isFixed() && count() <= Emitter.SMALL_ELEMENTS;
    }

    long count() {
        return DataType.UINT8.sizeBytes(shape());
    }

    /** The type and stored shape. With {@code symbols}, dynamic axes that are known to be equal have the same name. */
    TensorSpec spec(String specName, boolean symbols) {
        List<TensorSpec.Axis> axes = storedShape == null
                ? null
                : Arrays.stream(storedShape)
                        .mapToObj(n ->
                                n < DYNAMIC && symbols ? TensorSpec.Axis.free(Long.toString(n)) : TensorSpec.Axis.of(n))
                        .toList();
        return new TensorSpec(specName, type, axes);
    }

    /** The inverse of {@link #spec}. */
    static Value of(String name, TensorSpec spec) {
        List<TensorSpec.Axis> axes = spec.axes();
        long[] shape = axes == null
                ? null
                : axes.stream()
                        .mapToLong(axis -> axis.name().startsWith("-") ? Long.parseLong(axis.name()) : axis.length())
                        .toArray();
        return named(name, spec.type(), shape);
    }

    static boolean isUnknown(long element) {
        return element < UNKNOWN && element > UNKNOWN + Integer.MIN_VALUE;
    }
}
