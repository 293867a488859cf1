package io.millrace.engine.internal.chunked.derive;

import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;

/**
 * An operator of the step graph that needs earlier frames. A stream's state has one buffer for each of these, in order.
 */
sealed interface StatefulOp permits DelayLine, RecurrentState {
    /** The buffer of a stream that has not begun. It has no rows. */
    Tensor empty();

    /** The number of rows in the buffer, given each timeline's frame count. */
    long rows(List<Timeline.Count> counts);

    /** This operator's inputs for one run of the step graph. */
    Map<String, Tensor> inputs(List<FrameRange> ranges, List<Tensor> buffers);

    /** Each stream's buffer after the run. */
    List<Tensor> buffersAfter(List<FrameRange> ranges, List<Tensor> buffers, Map<String, Tensor> outputs);

    static Tensor indices(int[] values, long... shape) {
        ByteBuffer data = ByteBuffer.allocate(values.length * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        data.asIntBuffer().put(values);
        return Tensor.wrap(DataType.INT32, data, shape);
    }
}
