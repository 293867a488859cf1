package io.millrace.engine.tensor;

import io.millrace.engine.Internal;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a model says of one of its inputs or outputs.
 *
 * @param axes null where not even the rank is known
 */
public record TensorSpec(String name, DataType type, @Nullable List<Axis> axes) {
    /**
     * One axis of a shape.
     *
     * @param length -1 where it is dynamic
     * @param name what the model calls a dynamic axis, or empty
     */
    public record Axis(long length, String name) {
        public static Axis of(long length) {
            return new Axis(Math.max(length, -1), "");
        }

        public static Axis free(String name) {
            return new Axis(-1, name);
        }

        public boolean isFree() {
            return length < 0;
        }

        @Override
        public String toString() {
            return isFree() ? (name.isEmpty() ? "?" : name) : Long.toString(length);
        }
    }

    public TensorSpec {
        axes = axes == null ? null : List.copyOf(axes);
    }

    /** A spec of known rank, in which -1 stands for a dynamic axis. */
    public static TensorSpec of(String name, DataType type, long... shape) {
        return new TensorSpec(
                name, type, Arrays.stream(shape).mapToObj(Axis::of).toList());
    }

    /**
     * A spec that gives only the name.
     *
     * @hidden
     */
    @Internal
    public static TensorSpec unknown(String name) {
        return new TensorSpec(name, DataType.UNDEFINED, null);
    }

    /**
     * The same under another name.
     *
     * @hidden
     */
    @Internal
    public TensorSpec named(String newName) {
        return new TensorSpec(newName, type, axes);
    }

    /** The number of axes, or -1 where it is not known. */
    public int rank() {
        return axes == null ? -1 : axes.size();
    }

    /** The lengths, with -1 for a dynamic one. Empty where the rank is not known. */
    public long[] shape() {
        long[] shape = new long[axes == null ? 0 : axes.size()];
        for (int i = 0; axes != null && i < shape.length; i++) {
            shape[i] = axes.get(i).length();
        }
        return shape;
    }

    /** Whether the rank and every length are known. */
    public boolean isFixed() {
        return axes != null && axes.stream().noneMatch(Axis::isFree);
    }

    /** Whether a tensor of this shape fits. */
    public boolean accepts(long... shape) {
        if (axes == null) {
            return true;
        }
        boolean fits = axes.size() == shape.length;
        for (int i = 0; fits && i < shape.length; i++) {
            fits = axes.get(i).isFree() || axes.get(i).length() == shape[i];
        }
        return fits;
    }

    /** Such as {@code images float32[batch, 3, 640, 640]}. */
    @Override
    public String toString() {
        return name + " " + type + (axes == null ? "[...]" : axes);
    }
}
