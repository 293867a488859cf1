package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.UnsupportedFeatureException;
import io.millrace.engine.tensor.DataType;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The static type of an operand at a control-flow merge: after the two branches of a conditional, or across the
 * iterations of a loop.
 *
 * @param count the number of a list's elements
 * @param lengths the shape of the tensor, or of each element; null if the rank is unknown
 */
record OperandType(Kind kind, DataType type, long count, @Nullable List<Long> lengths) {
    enum Kind {
        TENSOR,
        LIST,
        /** A list to which nothing was written yet, so that its elements may still take any shape. */
        UNWRITTEN_LIST
    }

    static OperandType of(Operand operand) {
        if (operand.available() instanceof TensorList list) {
            return list.operandType();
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

    /** The most specific type that covers both. */
    OperandType join(OperandType other) {
        if (type != other.type || (kind == Kind.TENSOR) != (other.kind == Kind.TENSOR)) {
            throw new ModelException("a value changes its type from " + type + " to " + other.type);
        }
        long joinedCount = count == other.count ? count : Value.DYNAMIC;
        if (kind == Kind.UNWRITTEN_LIST || other.kind == Kind.UNWRITTEN_LIST) {
            return (kind == Kind.UNWRITTEN_LIST ? other : this).withCount(joinedCount);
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
                        .mapToObj(i -> mine.get(i).equals(theirs.get(i)) ? mine.get(i) : Long.valueOf(Value.DYNAMIC))
                        .toList());
    }

    OperandType withCount(long newCount) {
        return new OperandType(kind, type, newCount, lengths);
    }

    Operand operand(String name) {
        return kind == Kind.TENSOR ? tensor(name) : new TensorList(name, this, null);
    }

    /** A tensor of this type, or an element if this is a list's type. */
    Value tensor(String name) {
        return Value.named(
                name,
                type,
                lengths == null
                        ? null
                        : lengths.stream().mapToLong(Long::longValue).toArray());
    }
}
