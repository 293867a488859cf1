package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.internal.graph.Permutations;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Where a layer's input has its channels: last, as is usual in TensorFlow, or second, as ONNX wants them. */
record DataFormat(boolean last, int rank) {
    static DataFormat of(NodeContext c, int rank) {
        return new DataFormat(!c.attributes().text("data_format", "NHWC").startsWith("NC"), rank);
    }

    /** The layer's input as ONNX wants it. */
    Value first(Value x) {
        return x.transposed(IntStream.range(0, rank).map(this::axis).toArray());
    }

    /** The reverse of {@link #first}. */
    Value restored(Value y) {
        return last ? y.transposed(Permutations.moving(rank, 1, rank - 1)) : y;
    }

    /** The spatial ones among values that are given for every axis. */
    long[] spatial(long... perAxis) {
        return IntStream.range(2, rank).mapToLong(i -> perAxis[axis(i)]).toArray();
    }

    /** A vector with one element for each channel, shaped to broadcast over the layer's input. */
    Value along(TensorOps g, Value vector) {
        return last
                ? vector
                : g.reshape(
                        vector,
                        Value.ints(LongStream.range(1, rank)
                                .map(i -> i == 1 ? -1 : 1)
                                .toArray()));
    }

    /** The axis of the layer's input that ONNX has at this position. */
    int axis(int position) {
        return !last || position == 0 ? position : position == 1 ? rank - 1 : position - 1;
    }
}
