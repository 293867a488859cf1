package io.millrace.engine.internal.chunked.derive;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A forward LSTM, GRU or RNN, whose hidden state is one row of a buffer. The step graph gathers the streams' rows into
 * a padded batch of sequences, runs the node, and gathers its output back into rows.
 *
 * @param name the prefix of this operator's inputs and output in the step graph
 */
record RecurrentState(int timeline, Tensor empty, String name) implements StatefulOp {
    private static final String PAST = "/past";
    private static final String TO_BATCH = "/deal";
    private static final String LENGTHS = "/lengths";
    private static final String FROM_BATCH = "/collect";
    private static final String KEPT = "/kept";

    /** The rule for such a node. */
    static void rewrite(Node node, StepBuilder step) {
        Signal x = step.signal(node.input(0));
        NotStreamableException.unless(!node.output().isEmpty(), "it gives only its last state");
        NotStreamableException.unless(
                node.text("direction", "forward").equals("forward")
                        && node.integer("layout", 0) == 0
                        && x.axis() == 0
                        && x.frame()[1] == 1
                        && node.input(4).isEmpty()
                        && Stream.of(node.input(5), node.input(6))
                                .allMatch(initial ->
                                        initial.isEmpty() || step.trace().isZero(initial)),
                "it does not run forwards from zeros");
        long width = node.integer("hidden_size", 0) * stateCount(node);
        RecurrentState op =
                new RecurrentState(x.timeline(), Tensor.zeros(x.type(), 0, width), step.nextStatefulOpName());
        step.add(op);
        step.define(node.output(), op.addTo(step, node, x), x.timeline());
    }

    private static int stateCount(Node node) {
        return node.op().equals("LSTM") ? 2 : 1;
    }

    private String addTo(StepBuilder step, Node node, Signal x) {
        GraphBuilder graph = step.graph();
        int stateCount = stateCount(node);
        int hidden = empty.length(1) / stateCount;
        String past = graph.input(TensorSpec.of(name + PAST, empty.type(), -1, empty.length(1)));
        String toBatch = graph.input(TensorSpec.of(name + TO_BATCH, DataType.INT32, -1, -1));
        String lengths = graph.input(TensorSpec.of(name + LENGTHS, DataType.INT32, -1));
        String fromBatch = graph.input(TensorSpec.of(name + FROM_BATCH, DataType.INT32, -1));
        String zeros = graph.constant(Tensor.zeros(x.type(), 1, x.width()));
        String pool = graph.concat(0, zeros, x.rows());
        String initial = step.transpose(step.reshape(past, -1, stateCount, hidden), 1, 0, 2);

        List<String> inputs = new ArrayList<>(List.of(graph.add("Gather", pool, toBatch)));
        IntStream.rangeClosed(1, 3).forEach(i -> inputs.add(step.constant(node.input(i))));
        inputs.add(lengths);
        IntStream.range(0, stateCount).forEach(i -> inputs.add(graph.add("Gather", initial, graph.ints(i))));
        if (!node.input(7).isEmpty()) {
            inputs.add(step.constant(node.input(7)));
        }
        List<String> outputs = step.copy(node, inputs).outputs(1 + stateCount);
        String kept = graph.concat(2, outputs.subList(1, outputs.size()));
        graph.output(step.reshape(kept, -1, empty.length(1)), TensorSpec.unknown(name + KEPT));
        return graph.add("Gather", step.reshape(outputs.get(0), -1, hidden), fromBatch);
    }

    @Override
    public long rows(List<Timeline.Count> counts) {
        return Math.min(1, counts.get(timeline).ready());
    }

    @Override
    public Map<String, Tensor> inputs(List<FrameRange> ranges, List<Tensor> buffers) {
        int streams = ranges.size();
        // A stream with no new frame is run on one frame of zeros, and its result is ignored.
        int[] lengths = ranges.stream()
                .mapToInt(range -> Math.max(1, range.frames(timeline)))
                .toArray();
        int longest = Arrays.stream(lengths).max().orElseThrow();
        int[] toBatch = new int[longest * streams];
        int[] fromBatch = new int
                [ranges.stream().mapToInt(range -> range.frames(timeline)).sum()];
        for (int stream = 0, row = 0; stream < streams; stream++) {
            for (int frame = 0; frame < ranges.get(stream).frames(timeline); frame++) {
                fromBatch[row++] = frame * streams + stream;
                toBatch[frame * streams + stream] = row;
            }
        }
        Tensor zeros = Tensor.zeros(empty.type(), 1, empty.length(1));
        List<Tensor> past =
                buffers.stream().map(kept -> kept.length(0) == 0 ? zeros : kept).toList();
        return Map.of(
                name + PAST, Tensor.concat(0, past),
                name + TO_BATCH, StatefulOp.indices(toBatch, longest, streams),
                name + LENGTHS, StatefulOp.indices(lengths, streams),
                name + FROM_BATCH, StatefulOp.indices(fromBatch, fromBatch.length));
    }

    @Override
    public List<Tensor> buffersAfter(List<FrameRange> ranges, List<Tensor> buffers, Map<String, Tensor> outputs) {
        Tensor kept = requireNonNull(outputs.get(name + KEPT));
        return IntStream.range(0, ranges.size())
                .mapToObj(i -> ranges.get(i).frames(timeline) == 0 ? buffers.get(i) : kept.slice(0, i, i + 1))
                .toList();
    }
}
