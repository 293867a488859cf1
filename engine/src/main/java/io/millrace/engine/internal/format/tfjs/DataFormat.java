package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.internal.graph.Permutations;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A node's {@code data_format}: channels last (NHWC), as is usual in TensorFlow, or channels first (NCHW), as in ONNX.
 */
record DataFormat(boolean last, int rank) {
    static DataFormat of(NodeContext c, int rank) {
        return new DataFormat(!c.attributes().text("data_format", "NHWC").startsWith("NC"), rank);
    }

    /** The node's input, transposed to channels first. */
    Value toChannelsFirst(Value x) {
        return x.transposed(IntStream.range(0, rank).map(this::axis).toArray());
    }

    /** The inverse of {@link #toChannelsFirst}. */
    Value fromChannelsFirst(Value y) {
        return last ? y.transposed(Permutations.moving(rank, 1, rank - 1)) : y;
    }

    /** The spatial elements of a list that has one for every axis. */
    long[] spatial(long... perAxis) {
        return IntStream.range(2, rank).mapToLong(i -> perAxis[axis(i)]).toArray();
    }

    /** A vector with one element for each channel, shaped to broadcast over the layer's input. */
    Value perChannel(TensorOps g, Value vector) {
        return last
                ? vector
                : g.reshape(
                        vector,
                        Value.ints(LongStream.range(1, rank)
                                .map(i -> i == 1 ? -1 : 1)
                                .toArray()));
    }

    /** The axis of the node's input that is at this position in NCHW order. */
    int axis(int position) {
        return !last || position == 0 ? position : position == 1 ? rank - 1 : position - 1;
    }
}
