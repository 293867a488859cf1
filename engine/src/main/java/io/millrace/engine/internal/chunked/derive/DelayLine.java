package io.millrace.engine.internal.chunked.derive;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.List;
import java.util.Map;

/**
 * Reads sliding windows of a tensor, and caches the frames that later windows need. In the step graph it is two gathers
 * from one pool of rows, which has a row of zeros, every stream's cached frames, and every stream's new frames.
 *
 * @param source the timeline of the tensor
 * @param target the timeline of the windows
 * @param name the prefix of this operator's inputs and output in the step graph
 */
record DelayLine(int source, int target, FrameWindow window, Tensor empty, String name) implements StatefulOp {
    private static final String PAST = "/past";
    private static final String READ = "/read";
    private static final String KEEP = "/keep";
    private static final String KEPT = "/kept";

    /** Adds this operator to a graph, and returns its windows: {@code [windows, size, width]}. */
    String addTo(GraphBuilder graph, String rows) {
        int width = empty.length(1);
        String zeros = graph.constant(Tensor.zeros(empty.type(), 1, width));
        String past = graph.input(TensorSpec.of(name + PAST, empty.type(), -1, width));
        String read = graph.input(TensorSpec.of(name + READ, DataType.INT32, -1, window.size()));
        String keep = graph.input(TensorSpec.of(name + KEEP, DataType.INT32, -1));
        String pool = graph.concat(0, zeros, past, rows);
        graph.output(graph.add("Gather", pool, keep), TensorSpec.unknown(name + KEPT));
        return graph.add("Gather", pool, read);
    }

    @Override
    public long rows(List<Timeline.Count> counts) {
        long frames = counts.get(source).ready();
        return frames - window.padding().oldestFrom(counts.get(target).ready() * window.stride(), frames);
    }

    @Override
    public Map<String, Tensor> inputs(List<FrameRange> ranges, List<Tensor> buffers) {
        Tensor past = buffers.size() == 1 ? buffers.get(0) : Tensor.concat(0, buffers);
        int windows = ranges.stream().mapToInt(range -> range.frames(target)).sum();
        int[] read = new int[windows * window.size()];
        int[] keep = new int[ranges.stream().mapToInt(this::rowsAfter).sum()];
        int reads = 0;
        int keeps = 0;
        int pastEnd = 1;
        int newStart = 1 + past.length(0);
        for (int i = 0; i < ranges.size(); i++) {
            FrameRange range = ranges.get(i);
            pastEnd += buffers.get(i).length(0);
            Pool pool = new Pool(range.from(source), pastEnd, newStart);
            long frames = range.to(source);
            for (long index = range.from(target), end = range.to(target); index < end; index++) {
                for (int k = 0; k < window.size(); k++) {
                    long position = index * window.stride() + (long) k * window.dilation();
                    read[reads++] = pool.row(window.padding().frameAt(position, frames, range.ends()));
                }
            }
            for (long frame = frames - rowsAfter(range); frame < frames; frame++) {
                keep[keeps++] = pool.row(frame);
            }
            newStart += range.frames(source);
        }
        return Map.of(
                name + PAST, past,
                name + READ, StatefulOp.indices(read, windows, window.size()),
                name + KEEP, StatefulOp.indices(keep, keep.length));
    }

    @Override
    public List<Tensor> buffersAfter(List<FrameRange> ranges, List<Tensor> buffers, Map<String, Tensor> outputs) {
        return FrameMatrix.split(requireNonNull(outputs.get(name + KEPT)), ranges, this::rowsAfter);
    }

    private int rowsAfter(FrameRange range) {
        return range.ends() ? 0 : (int) rows(range.after());
    }

    /** Where one stream's frames lie in the pool. */
    private record Pool(long firstNewFrame, int pastEnd, int newStart) {
        int row(long frame) {
            return frame == TimePadding.ZERO
                    ? 0
                    : (int) (frame - firstNewFrame) + (frame < firstNewFrame ? pastEnd : newStart);
        }
    }
}
