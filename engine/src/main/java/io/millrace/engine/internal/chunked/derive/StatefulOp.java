package io.millrace.engine.internal.chunked.derive;

import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;

/** A place in a step where the past is needed. Each stream has one buffer for each stage. */
sealed interface StatefulOp permits DelayLine, RecurrentState {
    /** The buffer of a stream that has not begun. It has no rows. */
    Tensor empty();

    /** How many rows the buffer has when the timelines stand at these counts. */
    long rows(List<Timeline.Count> counts);

    /** The stage's inputs to a run. */
    Map<String, Tensor> inputs(List<FrameRange> turns, List<Tensor> buffers);

    /** Each stream's buffer after the run. */
    List<Tensor> buffersAfter(List<FrameRange> turns, List<Tensor> buffers, Map<String, Tensor> outputs);

    static Tensor indices(int[] values, long... shape) {
        ByteBuffer data = ByteBuffer.allocate(values.length * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        data.asIntBuffer().put(values);
        return Tensor.wrap(DataType.INT32, data, shape);
    }
}
