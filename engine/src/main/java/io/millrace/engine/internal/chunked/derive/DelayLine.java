package io.millrace.engine.internal.chunked.derive;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.List;
import java.util.Map;

/**
 * Reads windows of a value, and remembers the frames that later windows need. In the graph it is two gathers from one
 * pool of rows: a row of zeros, every stream's remembered frames, and every stream's new ones.
 *
 * @param source the timeline of the value
 * @param target the timeline of the windows
 * @param name what the names of the stage's inputs and output begin with
 */
record DelayLine(int source, int target, FrameWindow window, Tensor empty, String name) implements StatefulOp {
    private static final String PAST = "/past";
    private static final String READ = "/read";
    private static final String KEEP = "/keep";
    private static final String KEPT = "/kept";

    /** Adds the stage to a graph, and returns its windows: {@code [places, size, width]}. */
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
        return frames - window.edges().oldestFrom(counts.get(target).ready() * window.stride(), frames);
    }

    @Override
    public Map<String, Tensor> inputs(List<FrameRange> turns, List<Tensor> buffers) {
        Tensor past = buffers.size() == 1 ? buffers.get(0) : Tensor.concat(0, buffers);
        int places = turns.stream().mapToInt(turn -> turn.frames(target)).sum();
        int[] read = new int[places * window.size()];
        int[] keep = new int[turns.stream().mapToInt(this::rowsAfter).sum()];
        int reads = 0;
        int keeps = 0;
        int pastEnd = 1;
        int newStart = 1 + past.length(0);
        for (int i = 0; i < turns.size(); i++) {
            FrameRange turn = turns.get(i);
            pastEnd += buffers.get(i).length(0);
            Pool pool = new Pool(turn.from(source), pastEnd, newStart);
            long frames = turn.to(source);
            for (long place = turn.from(target), end = turn.to(target); place < end; place++) {
                for (int k = 0; k < window.size(); k++) {
                    long position = place * window.stride() + (long) k * window.dilation();
                    read[reads++] = pool.row(window.edges().frameAt(position, frames, turn.ends()));
                }
            }
            for (long frame = frames - rowsAfter(turn); frame < frames; frame++) {
                keep[keeps++] = pool.row(frame);
            }
            newStart += turn.frames(source);
        }
        return Map.of(
                name + PAST, past,
                name + READ, StatefulOp.indices(read, places, window.size()),
                name + KEEP, StatefulOp.indices(keep, keep.length));
    }

    @Override
    public List<Tensor> buffersAfter(List<FrameRange> turns, List<Tensor> buffers, Map<String, Tensor> outputs) {
        return FrameMatrix.split(requireNonNull(outputs.get(name + KEPT)), turns, this::rowsAfter);
    }

    private int rowsAfter(FrameRange turn) {
        return turn.ends() ? 0 : (int) rows(turn.after());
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
