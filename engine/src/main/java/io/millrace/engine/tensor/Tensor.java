package io.millrace.engine.tensor;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable array of numbers or strings with a type and a shape. A scalar has the empty shape. Wherever an axis is asked for, a
 * negative one counts from the last.
 */
public final class Tensor {
    private final DataType type;
    private final long[] shape;
    private final ByteBuffer data;

    /** The elements of a tensor of strings, which has no {@code data}. Otherwise empty. */
    private final List<String> strings;

    private Tensor(DataType type, long[] shape, ByteBuffer data) {
        if (type == DataType.UNDEFINED || type == DataType.STRING || type.sizeBytes(shape) != data.remaining()) {
            throw new IllegalArgumentException(
                    data.remaining() + " bytes do not make a tensor of " + type + Arrays.toString(shape));
        }
        this.type = type;
        this.shape = shape.clone();
        this.data = data.slice().order(ByteOrder.LITTLE_ENDIAN);
        this.strings = List.of();
    }

    private Tensor(List<String> strings, long[] shape) {
        if (DataType.UINT8.sizeBytes(shape) != strings.size()) {
            throw new IllegalArgumentException(strings.size() + " strings do not fill " + Arrays.toString(shape));
        }
        this.type = DataType.STRING;
        this.shape = shape.clone();
        this.data = ByteBuffer.allocate(0);
        this.strings = List.copyOf(strings);
    }

    /** A tensor over the buffer's remaining bytes, which are little-endian and must not change afterwards. */
    public static Tensor wrap(DataType type, ByteBuffer data, long... shape) {
        return new Tensor(type, shape, data);
    }

    /** A tensor of zeros, or of empty strings. */
    public static Tensor zeros(DataType type, long... shape) {
        if (type == DataType.STRING) {
            return new Tensor(Collections.nCopies(Math.toIntExact(DataType.UINT8.sizeBytes(shape)), ""), shape);
        }
        return new Tensor(type, shape, allocate(type, shape));
    }

    /** A copy of the values as {@code float32}. */
    public static Tensor of(float[] values, long... shape) {
        ByteBuffer data = allocate(DataType.FLOAT32, values.length);
        data.asFloatBuffer().put(values);
        return new Tensor(DataType.FLOAT32, shape, data);
    }

    /** A copy of the values as {@code int64}. */
    public static Tensor of(long[] values, long... shape) {
        ByteBuffer data = allocate(DataType.INT64, values.length);
        data.asLongBuffer().put(values);
        return new Tensor(DataType.INT64, shape, data);
    }

    /** A copy of the values as {@code float64}. */
    public static Tensor of(double[] values, long... shape) {
        ByteBuffer data = allocate(DataType.FLOAT64, values.length);
        data.asDoubleBuffer().put(values);
        return new Tensor(DataType.FLOAT64, shape, data);
    }

    /** A tensor of strings. */
    public static Tensor ofStrings(List<String> values, long... shape) {
        return new Tensor(values, shape);
    }

    /** Joins tensors of one type along an axis. All their other lengths must agree. */
    public static Tensor concat(int axis, List<Tensor> parts) {
        Tensor first = parts.get(0);
        int along = first.movable(axis);
        long[] shape = first.shape();
        shape[along] = 0;
        for (Tensor part : parts) {
            boolean fits = part.type == first.type
                    && part.rank() == shape.length
                    && Arrays.equals(part.shape, 0, along, shape, 0, along)
                    && Arrays.equals(part.shape, along + 1, shape.length, shape, along + 1, shape.length);
            if (!fits) {
                throw new IllegalArgumentException("cannot join " + first + " and " + part + " along axis " + axis);
            }
            shape[along] += part.shape[along];
        }
        int rows = first.rowsBefore(along);
        if (first.type == DataType.STRING) {
            List<String> joined = new ArrayList<>();
            for (int row = 0; row < rows; row++) {
                for (Tensor part : parts) {
                    int rowLength = part.count() / rows;
                    joined.addAll(part.strings.subList(row * rowLength, (row + 1) * rowLength));
                }
            }
            return new Tensor(joined, shape);
        }
        ByteBuffer joined = allocate(first.type, shape);
        for (int row = 0; row < rows; row++) {
            for (Tensor part : parts) {
                int rowBytes = part.sizeBytes() / rows;
                joined.put(part.data.slice(row * rowBytes, rowBytes));
            }
        }
        return new Tensor(first.type, shape, joined.flip());
    }

    public DataType type() {
        return type;
    }

    public long[] shape() {
        return shape.clone();
    }

    public int rank() {
        return shape.length;
    }

    public int length(int axis) {
        return Math.toIntExact(shape[position(axis)]);
    }

    /** The number of elements. */
    public int count() {
        return rowsBefore(shape.length);
    }

    /** The size of the elements. For strings it is an estimate. */
    public int sizeBytes() {
        long sizeBytes = data.remaining();
        for (String string : strings) {
            sizeBytes += Long.BYTES + string.length();
        }
        return (int) Math.min(sizeBytes, Integer.MAX_VALUE);
    }

    /** The elements of a tensor of strings, in row-major order. */
    public List<String> strings() {
        if (type != DataType.STRING) {
            throw new IllegalArgumentException(this + " holds no strings");
        }
        return strings;
    }

    /** A read-only, little-endian view of the elements, which must be numbers. */
    public ByteBuffer bytes() {
        if (type == DataType.STRING) {
            throw new IllegalArgumentException(this + " holds no numbers");
        }
        return data.asReadOnlyBuffer().order(ByteOrder.LITTLE_ENDIAN);
    }

    /** The element at an index in row-major order, whatever its type. */
    public double getDouble(int index) {
        return Elements.getDouble(data, type, index);
    }

    /** The element at an index in row-major order, rounded towards zero. */
    public long getLong(int index) {
        return Elements.getLong(data, type, index);
    }

    /** A copy of the elements, whatever their type. */
    public float[] floats() {
        float[] values = new float[count()];
        cast(DataType.FLOAT32).data.asFloatBuffer().get(values);
        return values;
    }

    /** A copy of the elements, rounded towards zero. */
    public long[] longs() {
        return IntStream.range(0, count()).mapToLong(this::getLong).toArray();
    }

    public Tensor reshape(long... newShape) {
        return type == DataType.STRING ? new Tensor(strings, newShape) : new Tensor(type, newShape, data);
    }

    /** The same values in another type, as a cast in C gives them. */
    public Tensor cast(DataType target) {
        if (target == type) {
            return this;
        }
        ByteBuffer converted = allocate(target, shape);
        for (int i = 0, count = count(); i < count; i++) {
            if (type.isFloating()) {
                Elements.putDouble(converted, target, getDouble(i));
            } else {
                Elements.putLong(converted, target, getLong(i));
            }
        }
        return new Tensor(target, shape, converted.flip());
    }

    /** A copy of the positions from {@code from} up to, but not including, {@code to} along an axis. */
    public Tensor slice(int axis, int from, int to) {
        Objects.checkFromToIndex(from, to, length(axis));
        int along = movable(axis);
        long[] newShape = shape();
        newShape[along] = (long) to - from;
        if (type == DataType.STRING) {
            int step = Math.toIntExact(DataType.UINT8.sizeBytes(Arrays.copyOfRange(shape, along + 1, shape.length)));
            List<String> kept = new ArrayList<>();
            for (int row = 0, rows = rowsBefore(along); row < rows; row++) {
                kept.addAll(strings.subList((row * length(axis) + from) * step, (row * length(axis) + to) * step));
            }
            return new Tensor(kept, newShape);
        }
        int stepBytes = stepBytes(along);
        ByteBuffer part = allocate(type, newShape);
        for (int row = 0, rows = rowsBefore(along); row < rows; row++) {
            part.put(data.slice((row * length(axis) + from) * stepBytes, (to - from) * stepBytes));
        }
        return new Tensor(type, newShape, part.flip());
    }

    /** A copy whose axis {@code i} is this tensor's axis {@code order[i]}. */
    public Tensor transpose(int... order) {
        if (type == DataType.STRING) {
            return rearranged(positions -> positions.transpose(order));
        }
        int[] axes = Arrays.stream(order).map(this::movable).distinct().toArray();
        if (axes.length != order.length || axes.length != shape.length) {
            throw new IllegalArgumentException(Arrays.toString(order) + " is no order of the axes of " + this);
        }
        int width = type.bits() / 8;
        long[] newShape = Arrays.stream(axes).mapToLong(axis -> shape[axis]).toArray();
        int[] strides = Arrays.stream(axes).map(this::stepBytes).toArray();
        ByteBuffer moved = allocate(type, newShape);
        int[] position = new int[order.length];
        for (int from = 0; moved.hasRemaining(); ) {
            if (width == 4) {
                moved.putInt(data.getInt(from));
            } else {
                moved.put(data.slice(from, width));
            }
            for (int axis = order.length - 1; axis >= 0; axis--) {
                from += strides[axis];
                if (++position[axis] < newShape[axis]) {
                    break;
                }
                from -= strides[axis] * position[axis];
                position[axis] = 0;
            }
        }
        return new Tensor(type, newShape, moved.flip());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Tensor that
                && type == that.type
                && Arrays.equals(shape, that.shape)
                && data.equals(that.data)
                && strings.equals(that.strings);
    }

    @Override
    public int hashCode() {
        return Objects.hash(type, Arrays.hashCode(shape), data, strings);
    }

    /** The type and shape, such as {@code float32[1, 3]}. */
    @Override
    public String toString() {
        return type + Arrays.toString(shape);
    }

    /** Moves the strings as an operation moves the numbers of their positions. */
    private Tensor rearranged(UnaryOperator<Tensor> operation) {
        Tensor moved = operation.apply(of(LongStream.range(0, count()).toArray(), shape));
        return new Tensor(
                Arrays.stream(moved.longs()).mapToObj(i -> strings.get((int) i)).toList(), moved.shape);
    }

    private int position(int axis) {
        if (axis < -shape.length || axis >= shape.length) {
            throw new IllegalArgumentException(this + " has no axis " + axis);
        }
        return Math.floorMod(axis, shape.length);
    }

    /** The position of an axis along which elements are to be moved, which is done in whole bytes. */
    private int movable(int axis) {
        if (type.bits() < Byte.SIZE) {
            throw new IllegalArgumentException(this + " is packed; cast it to a wider type first");
        }
        return position(axis);
    }

    private int stepBytes(int axis) {
        return (int) type.sizeBytes(Arrays.copyOfRange(shape, axis + 1, shape.length));
    }

    private int rowsBefore(int axis) {
        long rows = 1;
        for (int i = 0; i < axis; i++) {
            rows *= shape[i];
        }
        return Math.toIntExact(rows);
    }

    private static ByteBuffer allocate(DataType type, long... shape) {
        return ByteBuffer.allocate(Math.toIntExact(type.sizeBytes(shape))).order(ByteOrder.LITTLE_ENDIAN);
    }
}
