package io.millrace.engine.internal.chunked.derive;

import io.millrace.engine.tensor.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A value of the whole graph that runs along time, and where a step has it.
 *
 * @param rows the step's value, {@code [frames, width]}, on the timeline
 * @param frame the value's shape, with 1 for its time axis
 * @param picks for each traced run, which of those rows the value consists of. Padding and cropping change only this,
 *     so that they cost nothing until the value is read
 */
@SuppressWarnings("ArrayRecordComponent")
record Signal(String rows, DataType type, int timeline, long[] frame, int axis, List<int[]> picks) {
    int width() {
        return Math.toIntExact(FrameMatrix.product(frame, 0, frame.length));
    }

    Signal withRows(String newRows, long[] newFrame, int newAxis) {
        return new Signal(newRows, type, timeline, newFrame, newAxis, picks);
    }

    Signal withPicks(List<int[]> newPicks) {
        return new Signal(rows, type, timeline, frame, axis, newPicks);
    }

    /** The frames at these positions, or zeros, in each traced run. */
    Signal picking(IntFunction<int[]> positions) {
        return withPicks(IntStream.range(0, picks.size())
                .mapToObj(run -> Arrays.stream(positions.apply(run))
                        .map(position -> position == TimePadding.ZERO ? TimePadding.ZERO : picks.get(run)[position])
                        .toArray())
                .toList());
    }

    /** The signal padded in one of ONNX's modes. A negative amount crops it. */
    Signal padded(String mode, long before, long after) {
        return picking(run -> SlicingRules.padding(mode, picks.get(run).length, before, after));
    }
}
