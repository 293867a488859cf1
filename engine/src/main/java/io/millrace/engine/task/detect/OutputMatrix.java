package io.millrace.engine.task.detect;

import io.millrace.engine.FailureKind;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Box;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/** An output of one picture, seen as rows of its last axis. */
final class OutputMatrix {
    private final FloatBuffer values;
    private final int width;

    OutputMatrix(Map<String, Tensor> outputs, String name) {
        this(Objects.requireNonNull(outputs.get(name), name));
    }

    OutputMatrix(Tensor tensor) {
        values = tensor.cast(DataType.FLOAT32).bytes().asFloatBuffer();
        width = tensor.rank() == 0 ? 1 : tensor.length(-1);
    }

    /** The first output of a shape, in which -1 stands for any length. */
    static Optional<TensorSpec> find(Model model, long... shape) {
        TensorSpec wanted = TensorSpec.of("", DataType.UNDEFINED, shape);
        return model.outputs().stream()
                .filter(output -> output.rank() == shape.length && wanted.accepts(output.shape()))
                .findFirst();
    }

    /** Whether an output can have a shape, in which -1 stands for any length. */
    static boolean fits(TensorSpec output, long... shape) {
        long[] own = output.shape();
        return output.rank() < 0
                || (own.length == shape.length
                        && IntStream.range(0, own.length)
                                .allMatch(i -> own[i] < 0 || shape[i] < 0 || own[i] == shape[i]));
    }

    static Optional<TensorSpec> named(Model model, String name) {
        return model.outputs().stream()
                .filter(output -> output.name().equals(name))
                .findFirst();
    }

    int count() {
        return width == 0 ? 0 : values.limit() / width;
    }

    int width() {
        return width;
    }

    float get(int row, int column) {
        return values.get(row * width + column);
    }

    /** A value that is a class's number, or a {@link RecordException}. Quantised weights leave it a little off. */
    int classId(int row, int column) {
        float value = get(row, column);
        if (!(Math.abs(value - Math.round(value)) < 0.25) || Math.round(value) < 0) {
            throw new RecordException(
                    FailureKind.INFERENCE, "the model gives " + value + " where a class's number should be");
        }
        return Math.round(value);
    }

    /** A row's values from a column on. */
    List<Double> row(int row, int from) {
        return from >= width
                ? List.of()
                : IntStream.range(from, width)
                        .mapToObj(column -> (double) get(row, column))
                        .toList();
    }

    /** A column's values from a row on. */
    List<Double> column(int column, int from) {
        return from >= count()
                ? List.of()
                : IntStream.range(from, count())
                        .mapToObj(row -> (double) get(row, column))
                        .toList();
    }

    void copy(int row, float[] into) {
        values.get(row * width, into);
    }

    /** The first column with the row's highest value, from {@code from} up to but not including {@code end}. */
    int best(int row, int from, int end) {
        int best = from;
        for (int column = from + 1; column < end; column++) {
            if (get(row, column) > get(row, best)) {
                best = column;
            }
        }
        return best;
    }

    /** Four columns as x1, y1, x2, y2. */
    Box corners(int row, int from) {
        return new Box(get(row, from), get(row, from + 1), get(row, from + 2), get(row, from + 3));
    }

    /** The first four columns as centre and size. */
    Box centreAndSize(int row) {
        return Box.around(get(row, 0), get(row, 1), get(row, 2), get(row, 3));
    }
}
