package io.millrace.engine.internal.chunked.derive;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.internal.chunked.state.ChunkInput;
import io.millrace.engine.internal.chunked.state.ChunkResult;
import io.millrace.engine.internal.chunked.state.ChunkState;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.tensor.Tensor;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A step, and the bookkeeping around each run of it. All that follows from a stream's count of steps. */
public final class StepGraph {
    /** A count of steps far past any context. */
    private static final long SETTLED = 1 << 24;

    record Output(String name, Signal signal) {}

    private final Graph graph;
    private final int timeAxis;
    private final List<Timeline> timelines;
    private final List<StatefulOp> stages;
    private final List<Output> outputs;

    StepGraph(Graph graph, int timeAxis, List<Timeline> timelines, List<StatefulOp> stages, List<Output> outputs) {
        this.graph = graph;
        this.timeAxis = timeAxis;
        this.timelines = List.copyOf(timelines);
        this.stages = List.copyOf(stages);
        this.outputs = List.copyOf(outputs);
    }

    public Graph graph() {
        return graph;
    }

    /** Advances several streams with one run of the graph. */
    public List<ChunkResult> advance(List<ChunkInput> feeds, UnaryOperator<Map<String, Tensor>> run) {
        List<FrameRange> turns = feeds.stream()
                .map(feed -> new FrameRange(counts(feed.memory().steps()), counts(stepsAfter(feed)), feed.ends()))
                .toList();
        Map<String, Tensor> inputs = new HashMap<>();
        inputs.put(
                graph.inputs().get(0).name(),
                Tensor.concat(
                        0,
                        feeds.stream()
                                .map(feed -> FrameMatrix.of(feed.chunk(), timeAxis))
                                .toList()));
        for (int i = 0; i < stages.size(); i++) {
            inputs.putAll(stages.get(i).inputs(turns, buffers(feeds, i)));
        }
        Map<String, Tensor> results = run.apply(inputs);

        List<List<Tensor>> kept = IntStream.range(0, stages.size())
                .mapToObj(i -> stages.get(i).buffersAfter(turns, buffers(feeds, i), results))
                .toList();
        List<ChunkResult> advances = IntStream.range(0, feeds.size())
                .mapToObj(stream -> new ChunkResult(
                        new ChunkState(
                                stepsAfter(feeds.get(stream)),
                                kept.stream().map(all -> all.get(stream)).toList()),
                        new LinkedHashMap<>()))
                .toList();
        for (Output output : outputs) {
            Signal signal = output.signal();
            List<Tensor> parts = FrameMatrix.split(
                    requireNonNull(results.get(output.name())), turns, turn -> turn.frames(signal.timeline()));
            for (int stream = 0; stream < parts.size(); stream++) {
                advances.get(stream)
                        .outputs()
                        .put(output.name(), FrameMatrix.restore(parts.get(stream), signal.frame(), signal.axis()));
            }
        }
        return advances;
    }

    /** How many frames of the first output wait for later input, once a stream is under way. */
    public long delayFrames() {
        Timeline.Count count = counts(SETTLED).get(outputs.get(0).signal().timeline());
        return count.total() - count.ready();
    }

    /** The size of a stream's buffers once it is under way. */
    public long stateBytes() {
        List<Timeline.Count> counts = counts(SETTLED - 1);
        return stages.stream()
                .mapToLong(stage -> stage.empty()
                        .type()
                        .sizeBytes(stage.rows(counts), stage.empty().length(1)))
                .sum();
    }

    /** The buffers' shapes at some counts of steps. It has no names, and differs where a state would not fit. */
    public String layout() {
        List<List<Timeline.Count>> counts =
                LongStream.of(1, 2, 3, 10, 100, SETTLED).mapToObj(this::counts).toList();
        return stages.stream()
                .map(stage ->
                        stage.empty().type().onnxCode() + "x" + stage.empty().length(1)
                                + counts.stream().map(stage::rows).toList())
                .collect(Collectors.joining());
    }

    private List<Tensor> buffers(List<ChunkInput> feeds, int stage) {
        return feeds.stream()
                .map(feed -> feed.memory().buffers())
                .map(buffers -> buffers.isEmpty() ? stages.get(stage).empty() : buffers.get(stage))
                .toList();
    }

    private long stepsAfter(ChunkInput feed) {
        return feed.memory().steps() + feed.chunk().length(timeAxis);
    }

    private List<Timeline.Count> counts(long steps) {
        return Timeline.countAll(timelines, steps);
    }
}
