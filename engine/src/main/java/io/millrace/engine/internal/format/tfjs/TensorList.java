package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A tensor list or a TensorArray, as an ONNX sequence. It is immutable: each change returns a new list.
 *
 * @param stacked the tensor that the list was split from, if it is unchanged; reads then gather from that tensor
 */
record TensorList(String sequence, OperandType operandType, @Nullable Value stacked) implements Operand {
    /** The rows of a tensor. */
    static TensorList of(TensorOps g, Value x) {
        Value stored = g.cast(x, storage(x.type()));
        String sequence = g.emitter()
                .builder()
                .node("SplitToSequence", g.emitter().name(stored))
                .with("keepdims", 0)
                .output();
        long[] row = x.hasRank() ? LongStream.of(x.shape()).skip(1).toArray() : null;
        long count = x.hasRank() ? x.length(0) : Value.DYNAMIC;
        return new TensorList(
                sequence, OperandType.of(OperandType.Kind.LIST, count, Value.named("", x.type(), row)), x);
    }

    /** A list of unwritten elements. They read as zeros if the shape of {@code like} is static. */
    static TensorList reserved(TensorOps g, Value count, Value like) {
        OperandType operandType = OperandType.of(
                like.isFixed() ? OperandType.Kind.LIST : OperandType.Kind.UNWRITTEN_LIST,
                count.withRank(0).lengths()[0],
                like);
        if (operandType.count() == 0) {
            GraphBuilder.Draft empty = g.emitter().builder().node("SequenceEmpty");
            return new TensorList(empty.with("dtype", storage(like.type())).output(), operandType, null);
        }
        Value shape = like.isFixed() ? g.vector(count, Value.ints(like.shape())) : g.flat(count);
        return new TensorList(of(g, g.expand(Value.scalar(like.type(), 0), shape)).sequence, operandType, null);
    }

    Value size(TensorOps g) {
        if (stacked != null) {
            return g.length(stacked, 0);
        }
        return Value.named(add(g, "SequenceLength"), DataType.INT64, new long[0])
                .withElements(Value.elementsOf(operandType.count()).reshape());
    }

    Value get(TensorOps g, Value index) {
        return stacked != null ? g.gather(stacked, index, 0) : read(g, operandType, add(g, "SequenceAt", index));
    }

    TensorList set(TensorOps g, Value index, Value element) {
        return erased(g, index).inserted(g, index, element).withCount(operandType.count());
    }

    /** Sets an element, or appends it if the index is the list's size. */
    TensorList setOrAppend(TensorOps g, Value index, Value element) {
        List<Operand> opened = ControlFlow.choose(
                g, g.map("Less", index, size(g)), (inner, within) -> List.of(within ? erased(inner, index) : this));
        return ((TensorList) opened.get(0)).inserted(g, index, element);
    }

    TensorList erased(TensorOps g, Value index) {
        return new TensorList(add(g, "SequenceErase", index), operandType.withCount(Value.DYNAMIC), null);
    }

    /** Inserts before an index, or at the end if that is absent. */
    TensorList inserted(TensorOps g, Value index, Value element) {
        OperandType written = OperandType.of(OperandType.Kind.LIST, Value.DYNAMIC, g.cast(element, operandType.type()));
        return new TensorList(
                add(g, "SequenceInsert", g.cast(element, storage(operandType.type())), index),
                operandType.join(written),
                null);
    }

    /** The elements along a new first axis. */
    Value stack(TensorOps g) {
        if (stacked != null) {
            return stacked;
        }
        Value row = operandType.tensor("");
        long[] shape = row.hasRank()
                ? LongStream.concat(LongStream.of(operandType.count()), LongStream.of(row.shape()))
                        .toArray()
                : null;
        return joined(g, true, shape);
    }

    /** The elements, joined along their own first axis. */
    Value concat(TensorOps g) {
        Value row = operandType.tensor("");
        long[] shape = row.hasRank() ? row.shape() : null;
        if (shape != null) {
            shape[0] = shape[0] >= 0 && operandType.count() >= 0
                    ? Math.multiplyExact(shape[0], operandType.count())
                    : Value.DYNAMIC;
        }
        return joined(g, false, shape);
    }

    private Value joined(TensorOps g, boolean newAxis, long @Nullable [] shape) {
        GraphBuilder builder = g.emitter().builder();
        String name = builder.node("ConcatFromSequence", sequence)
                .with("axis", 0)
                .with("new_axis", newAxis)
                .output();
        if (shape != null && LongStream.of(shape).noneMatch(n -> n == 0)) {
            // The runtime's shape inference stops at a loop, and the layers that follow are faster with static shapes.
            name = builder.add(
                    "Reshape",
                    name,
                    builder.ints(LongStream.of(shape).map(n -> Math.max(n, 0)).toArray()));
        }
        return read(g, OperandType.of(Value.named("", operandType.type(), shape)), name);
    }

    private TensorList withCount(long count) {
        return new TensorList(sequence, operandType.withCount(count), null);
    }

    private String add(TensorOps g, String op, Value... arguments) {
        List<String> inputs = Stream.concat(
                        Stream.of(sequence), Stream.of(arguments).map(g.emitter()::name))
                .toList();
        return g.emitter().builder().node(op, inputs).output();
    }

    private static Value read(TensorOps g, OperandType operandType, String name) {
        return g.cast(
                new OperandType(operandType.kind(), storage(operandType.type()), 0, operandType.lengths()).tensor(name),
                operandType.type());
    }

    /** The runtime cannot split tensors of the other types into sequences. */
    static DataType storage(DataType type) {
        return type.isFloating() ? type : DataType.INT64;
    }
}
