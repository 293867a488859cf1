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
 * A forward LSTM, GRU or RNN, which remembers its hidden values as one row. In the graph the streams' rows are dealt
 * out into a batch of sequences, and collected again afterwards.
 *
 * @param name what the names of the stage's inputs and output begin with
 */
record RecurrentState(int timeline, Tensor empty, String name) implements StatefulOp {
    private static final String PAST = "/past";
    private static final String DEAL = "/deal";
    private static final String LENGTHS = "/lengths";
    private static final String COLLECT = "/collect";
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
        long width = node.integer("hidden_size", 0) * memories(node);
        RecurrentState stage = new RecurrentState(x.timeline(), Tensor.zeros(x.type(), 0, width), step.nextStageName());
        step.add(stage);
        step.define(node.output(), stage.addTo(step, node, x), x.timeline());
    }

    private static int memories(Node node) {
        return node.op().equals("LSTM") ? 2 : 1;
    }

    private String addTo(StepBuilder step, Node node, Signal x) {
        GraphBuilder graph = step.graph();
        int memories = memories(node);
        int hidden = empty.length(1) / memories;
        String past = graph.input(TensorSpec.of(name + PAST, empty.type(), -1, empty.length(1)));
        String deal = graph.input(TensorSpec.of(name + DEAL, DataType.INT32, -1, -1));
        String lengths = graph.input(TensorSpec.of(name + LENGTHS, DataType.INT32, -1));
        String collect = graph.input(TensorSpec.of(name + COLLECT, DataType.INT32, -1));
        String zeros = graph.constant(Tensor.zeros(x.type(), 1, x.width()));
        String pool = graph.concat(0, zeros, x.rows());
        String initial = step.transpose(step.reshape(past, -1, memories, hidden), 1, 0, 2);

        List<String> inputs = new ArrayList<>(List.of(graph.add("Gather", pool, deal)));
        IntStream.rangeClosed(1, 3).forEach(i -> inputs.add(step.constant(node.input(i))));
        inputs.add(lengths);
        IntStream.range(0, memories).forEach(i -> inputs.add(graph.add("Gather", initial, graph.ints(i))));
        if (!node.input(7).isEmpty()) {
            inputs.add(step.constant(node.input(7)));
        }
        List<String> outputs = step.copy(node, inputs).outputs(1 + memories);
        String kept = graph.concat(2, outputs.subList(1, outputs.size()));
        graph.output(step.reshape(kept, -1, empty.length(1)), TensorSpec.unknown(name + KEPT));
        return graph.add("Gather", step.reshape(outputs.get(0), -1, hidden), collect);
    }

    @Override
    public long rows(List<Timeline.Count> counts) {
        return Math.min(1, counts.get(timeline).ready());
    }

    @Override
    public Map<String, Tensor> inputs(List<FrameRange> turns, List<Tensor> buffers) {
        int streams = turns.size();
        // A stream with no new frame is run on one frame of zeros, and its result is ignored.
        int[] lengths = turns.stream()
                .mapToInt(turn -> Math.max(1, turn.frames(timeline)))
                .toArray();
        int longest = Arrays.stream(lengths).max().orElseThrow();
        int[] deal = new int[longest * streams];
        int[] collect =
                new int[turns.stream().mapToInt(turn -> turn.frames(timeline)).sum()];
        for (int stream = 0, row = 0; stream < streams; stream++) {
            for (int frame = 0; frame < turns.get(stream).frames(timeline); frame++) {
                collect[row++] = frame * streams + stream;
                deal[frame * streams + stream] = row;
            }
        }
        Tensor zeros = Tensor.zeros(empty.type(), 1, empty.length(1));
        List<Tensor> past =
                buffers.stream().map(kept -> kept.length(0) == 0 ? zeros : kept).toList();
        return Map.of(
                name + PAST, Tensor.concat(0, past),
                name + DEAL, StatefulOp.indices(deal, longest, streams),
                name + LENGTHS, StatefulOp.indices(lengths, streams),
                name + COLLECT, StatefulOp.indices(collect, collect.length));
    }

    @Override
    public List<Tensor> buffersAfter(List<FrameRange> turns, List<Tensor> buffers, Map<String, Tensor> outputs) {
        Tensor kept = requireNonNull(outputs.get(name + KEPT));
        return IntStream.range(0, turns.size())
                .mapToObj(i -> turns.get(i).frames(timeline) == 0 ? buffers.get(i) : kept.slice(0, i, i + 1))
                .toList();
    }
}
