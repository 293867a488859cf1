package io.millrace.engine.task.fields;

import io.millrace.engine.FailureKind;
import io.millrace.engine.Internal;
import io.millrace.engine.RecordException;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorBuilder;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;
import java.util.List;

/**
 * The fields that fill one input of a model.
 *
 * @hidden
 */
@Internal
public record InputFields(TensorSpec input, List<FieldPath> fields) {
    /** An input's tensor, and whether the record had left out its batch axis. */
    record Filled(Tensor tensor, boolean batchAdded) {}

    /** Whether a lone field with this many axes could fill the input. */
    public boolean takesRank(int rank) {
        return input.rank() < 0
                || rank == input.rank()
                || (rank < input.rank()
                        && input.accepts(padded(Arrays.copyOfRange(itemShape(), input.rank() - rank, input.rank()))));
    }

    /** Whether a row of this many values fills the input. */
    public boolean takesRow(int count) {
        return input.accepts(rowShape(count));
    }

    /** The input's shape with 1 for each dynamic length. */
    long[] itemShape() {
        return Arrays.stream(input.shape()).map(Math::abs).toArray();
    }

    Filled fill(List<FieldValues> values) {
        if (values.size() == 1) {
            TensorBuilder elements = values.get(0).elements();
            long[] given = values.get(0).shape();
            long[] shape = padded(given);
            if (!input.accepts(shape)) {
                throw misfit("the field '" + fields.get(0).text() + "' "
                        + (given.length == 0 ? "is one value" : "has the shape " + Arrays.toString(given)));
            }
            return new Filled(elements.build(shape), shape.length > given.length);
        }
        TensorBuilder row = new TensorBuilder(input.type());
        values.forEach(value -> row.addAll(value.elements()));
        long[] shape = rowShape(row.count());
        if (!input.accepts(shape)) {
            throw misfit(
                    "the fields " + fields.stream().map(FieldPath::text).toList() + " hold " + row.count() + " values");
        }
        return new Filled(row.build(shape), shape.length > 1);
    }

    /** The shape with leading axes of length 1, up to the input's rank. */
    private long[] padded(long[] given) {
        long[] shape = new long[Math.max(input.rank(), given.length)];
        Arrays.fill(shape, 1);
        System.arraycopy(given, 0, shape, shape.length - given.length, given.length);
        return shape;
    }

    /** One item of the input, if it has so many elements, and otherwise a row along its last axis. */
    private long[] rowShape(int count) {
        long[] item = input.shape();
        long itemCount = 1;
        for (int axis = 0; axis < item.length; axis++) {
            item[axis] = Math.abs(item[axis]);
            itemCount *= item[axis];
        }
        return itemCount == count ? item : input.rank() < 0 ? new long[] {1, count} : padded(new long[] {count});
    }

    private RecordException misfit(String found) {
        return new RecordException(FailureKind.BAD_SHAPE, found + ", but the model takes " + input);
    }
}
