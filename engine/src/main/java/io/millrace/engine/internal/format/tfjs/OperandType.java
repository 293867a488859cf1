package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.UnsupportedFeatureException;
import io.millrace.engine.tensor.DataType;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of an operand that may come from several places: both sides of a branch, or all turns of a loop.
 *
 * @param count the number of a list's elements
 * @param lengths the shape of the tensor, or of each element; null where the rank is not known
 */
record OperandType(Kind kind, DataType type, long count, @Nullable List<Long> lengths) {
    enum Kind {
        TENSOR,
        LIST,
        /** A list to which nothing was written yet, so that its elements may still take any shape. */
        BLANK_LIST
    }

    static OperandType of(Operand operand) {
        if (operand.available() instanceof TensorList items) {
            return items.form();
        }
        if (operand instanceof Value value) {
            return of(Kind.TENSOR, 0, value);
        }
        throw new UnsupportedFeatureException("a complex tensor");
    }

    static OperandType of(Kind kind, long count, Value like) {
        DataType type = like.type().isFloating() || like.type() == DataType.BOOL ? like.type() : DataType.INT64;
        return new OperandType(
                kind,
                type,
                count,
                like.hasRank() ? LongStream.of(like.shape()).boxed().toList() : null);
    }

    /** The narrowest form that covers both. */
    OperandType join(OperandType other) {
        if (type != other.type || (kind == Kind.TENSOR) != (other.kind == Kind.TENSOR)) {
            throw new ModelException("a value changes its type from " + type + " to " + other.type);
        }
        long joinedCount = count == other.count ? count : Value.FREE;
        if (kind == Kind.BLANK_LIST || other.kind == Kind.BLANK_LIST) {
            return (kind == Kind.BLANK_LIST ? other : this).withCount(joinedCount);
        }
        List<Long> mine = lengths;
        List<Long> theirs = other.lengths;
        if (mine == null || theirs == null || mine.size() != theirs.size()) {
            return new OperandType(kind, type, joinedCount, null);
        }
        return new OperandType(
                kind,
                type,
                joinedCount,
                IntStream.range(0, mine.size())
                        .mapToObj(i -> mine.get(i).equals(theirs.get(i)) ? mine.get(i) : Long.valueOf(Value.FREE))
                        .toList());
    }

    OperandType withCount(long newCount) {
        return new OperandType(kind, type, newCount, lengths);
    }

    Operand operand(String name) {
        return kind == Kind.TENSOR ? tensor(name) : new TensorList(name, this, null);
    }

    /** The tensor of this form, or an element of the list. */
    Value tensor(String name) {
        return Value.named(
                name,
                type,
                lengths == null
                        ? null
                        : lengths.stream().mapToLong(Long::longValue).toArray());
    }
}
