package io.millrace.engine.internal.chunked.derive;

import io.millrace.engine.tensor.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A tensor of the original graph that has a time axis, and its counterpart in the step graph.
 *
 * @param rows the step graph's value, {@code [frames, width]}
 * @param timeline the index of the {@link Timeline} that counts those rows
 * @param frame the tensor's shape, with 1 for its time axis
 * @param frameIndices for each traced run, the row behind each of the tensor's frames. Padding and cropping change only
 *     this, so they cost nothing until the tensor is consumed
 */
@SuppressWarnings("ArrayRecordComponent")
record Signal(String rows, DataType type, int timeline, long[] frame, int axis, List<int[]> frameIndices) {
    int width() {
        return Math.toIntExact(FrameMatrix.product(frame, 0, frame.length));
    }

    Signal withRows(String newRows, long[] newFrame, int newAxis) {
        return new Signal(newRows, type, timeline, newFrame, newAxis, frameIndices);
    }

    Signal withFrameIndices(List<int[]> newIndices) {
        return new Signal(rows, type, timeline, frame, axis, newIndices);
    }

    /** The frames at these positions, or zeros, in each traced run. */
    Signal selecting(IntFunction<int[]> positions) {
        return withFrameIndices(IntStream.range(0, frameIndices.size())
                .mapToObj(run -> Arrays.stream(positions.apply(run))
                        .map(position -> position == TimePadding.ZERO
                                ? TimePadding.ZERO
                                : frameIndices.get(run)[position])
                        .toArray())
                .toList());
    }

    /** The signal padded in one of ONNX's modes. A negative amount crops it. */
    Signal padded(String mode, long before, long after) {
        return selecting(run -> SlicingRules.padding(mode, frameIndices.get(run).length, before, after));
    }
}
