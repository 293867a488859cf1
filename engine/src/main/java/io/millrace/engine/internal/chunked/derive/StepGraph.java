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

/**
 * A graph that processes one chunk of each stream, and the code that prepares each run of it. Every index and buffer
 * size follows from the number of input steps that a stream has had.
 */
public final class StepGraph {
    /** A number of steps far beyond any receptive field, at which a stream is in its steady state. */
    private static final long STEADY_STATE = 1 << 24;

    record Output(String name, Signal signal) {}

    private final Graph graph;
    private final int timeAxis;
    private final List<Timeline> timelines;
    private final List<StatefulOp> statefulOps;
    private final List<Output> outputs;

    StepGraph(Graph graph, int timeAxis, List<Timeline> timelines, List<StatefulOp> statefulOps, List<Output> outputs) {
        this.graph = graph;
        this.timeAxis = timeAxis;
        this.timelines = List.copyOf(timelines);
        this.statefulOps = List.copyOf(statefulOps);
        this.outputs = List.copyOf(outputs);
    }

    public Graph graph() {
        return graph;
    }

    /** Advances several streams with one run of the graph. */
    public List<ChunkResult> advance(List<ChunkInput> requests, UnaryOperator<Map<String, Tensor>> run) {
        List<FrameRange> ranges = requests.stream()
                .map(request ->
                        new FrameRange(counts(request.state().steps()), counts(stepsAfter(request)), request.ends()))
                .toList();
        Map<String, Tensor> inputs = new HashMap<>();
        inputs.put(
                graph.inputs().get(0).name(),
                Tensor.concat(
                        0,
                        requests.stream()
                                .map(request -> FrameMatrix.of(request.chunk(), timeAxis))
                                .toList()));
        for (int i = 0; i < statefulOps.size(); i++) {
            inputs.putAll(statefulOps.get(i).inputs(ranges, buffers(requests, i)));
        }
        Map<String, Tensor> results = run.apply(inputs);

        List<List<Tensor>> kept = IntStream.range(0, statefulOps.size())
                .mapToObj(i -> statefulOps.get(i).buffersAfter(ranges, buffers(requests, i), results))
                .toList();
        List<ChunkResult> chunkResults = IntStream.range(0, requests.size())
                .mapToObj(stream -> new ChunkResult(
                        new ChunkState(
                                stepsAfter(requests.get(stream)),
                                kept.stream().map(all -> all.get(stream)).toList()),
                        new LinkedHashMap<>()))
                .toList();
        for (Output output : outputs) {
            Signal signal = output.signal();
            List<Tensor> parts = FrameMatrix.split(
                    requireNonNull(results.get(output.name())), ranges, range -> range.frames(signal.timeline()));
            for (int stream = 0; stream < parts.size(); stream++) {
                chunkResults
                        .get(stream)
                        .outputs()
                        .put(output.name(), FrameMatrix.restore(parts.get(stream), signal.frame(), signal.axis()));
            }
        }
        return chunkResults;
    }

    /** The latency in the steady state: how many frames of the first output wait for later input. */
    public long delayFrames() {
        Timeline.Count count = counts(STEADY_STATE).get(outputs.get(0).signal().timeline());
        return count.total() - count.ready();
    }

    /** The size of one stream's buffers in the steady state. */
    public long stateBytes() {
        List<Timeline.Count> counts = counts(STEADY_STATE - 1);
        return statefulOps.stream()
                .mapToLong(op ->
                        op.empty().type().sizeBytes(op.rows(counts), op.empty().length(1)))
                .sum();
    }

    /**
     * Identifies the format of the state by the buffers' shapes at several step counts. It does not depend on tensor
     * names. Savepoints hold this string, so it must never change.
     */
    public String layout() {
        List<List<Timeline.Count>> counts = LongStream.of(1, 2, 3, 10, 100, STEADY_STATE)
                .mapToObj(this::counts)
                .toList();
        return statefulOps.stream()
                .map(op -> op.empty().type().onnxCode() + "x" + op.empty().length(1)
                        + counts.stream().map(op::rows).toList())
                .collect(Collectors.joining());
    }

    private List<Tensor> buffers(List<ChunkInput> requests, int op) {
        return requests.stream()
                .map(request -> request.state().buffers())
                .map(buffers -> buffers.isEmpty() ? statefulOps.get(op).empty() : buffers.get(op))
                .toList();
    }

    private long stepsAfter(ChunkInput request) {
        return request.state().steps() + request.chunk().length(timeAxis);
    }

    private List<Timeline.Count> counts(long steps) {
        return Timeline.countAll(timelines, steps);
    }
}
