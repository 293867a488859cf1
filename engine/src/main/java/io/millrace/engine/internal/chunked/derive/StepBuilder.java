package io.millrace.engine.internal.chunked.derive;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.OnnxOps;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The step graph under construction, with a {@link Signal} for each tensor of the original graph that is converted so
 * far.
 */
final class StepBuilder implements OnnxOps {
    private final Trace trace;
    private final GraphBuilder graph;
    private final List<Timeline> timelines = new ArrayList<>(List.of(new Timeline.Input()));
    private final List<StatefulOp> statefulOps = new ArrayList<>();
    private final Map<String, Signal> signals = new HashMap<>();
    private final Map<List<Object>, String> delayed = new HashMap<>();

    StepBuilder(Trace trace) {
        this.trace = trace;
        this.graph = GraphBuilder.rewriting(trace.graph());
        TensorSpec input = trace.input();
        long[] frame = trace.frame(input.name());
        long width = FrameMatrix.product(frame, 0, frame.length);
        define(input.name(), graph.input(TensorSpec.of(input.name(), input.type(), -1, width)), 0);
    }

    Trace trace() {
        return trace;
    }

    @Override
    public GraphBuilder graph() {
        return graph;
    }

    StepGraph build() {
        List<StepGraph.Output> outputs = new ArrayList<>();
        for (TensorSpec output : trace.graph().outputs()) {
            Signal signal = signal(output.name());
            graph.output(signal.rows(), TensorSpec.unknown(output.name()));
            outputs.add(new StepGraph.Output(output.name(), signal));
        }
        return new StepGraph(graph.build(), trace.timeAxis(), timelines, statefulOps, outputs);
    }

    /** Maps a tensor of the original graph to these rows. */
    void define(String value, String rows, int timeline) {
        define(value, all(rows, trace.type(value), timeline, trace.frame(value), trace.timeAxis(value)));
    }

    void define(String value, Signal signal) {
        for (int run = 0; run < trace.runCount(); run++) {
            NotStreamableException.unless(
                    signal.frameIndices().get(run).length == trace.shape(value, run)[signal.axis()],
                    "its length does not follow from its input's");
        }
        signals.put(value, signal);
    }

    /** A signal that consists of all the rows. */
    Signal all(String rows, DataType type, int timeline, long[] frame, int axis) {
        List<int[]> frameIndices = IntStream.range(0, trace.runCount())
                .mapToObj(run -> IntStream.range(0, length(timeline, run)).toArray())
                .toList();
        return new Signal(rows, type, timeline, frame, axis, frameIndices);
    }

    /** A tensor's signal, with its padding and cropping still pending. */
    Signal lazySignal(String value) {
        Signal signal = signals.get(value);
        if (signal == null) {
            throw new NotStreamableException("'" + value + "' does not run along time");
        }
        return signal;
    }

    /** A tensor's signal, with its padding and cropping applied: one row for each frame. */
    Signal signal(String value) {
        return windows(lazySignal(value), 1, 1, 1);
    }

    /** Sliding windows over a signal (im2col along time). Each row holds the {@code size} frames of one window. */
    Signal windows(Signal signal, int size, int dilation, int stride) {
        TimePadding padding = trace.sameInAllRuns(
                run -> TimePadding.of(signal.frameIndices().get(run), length(signal.timeline(), run)));
        FrameWindow window = new FrameWindow(padding, size, dilation, stride);
        int target = window.isCausal() ? signal.timeline() : timeline(new Timeline.Windowed(signal.timeline(), window));
        return delay(signal, window, target);
    }

    /** The inputs of one node, each delayed to match the one with the most latency. */
    List<Signal> aligned(List<String> values) {
        List<Signal> branches = values.stream().map(this::signal).toList();
        List<Integer> sources =
                branches.stream().map(Signal::timeline).distinct().sorted().toList();
        int target = sources.size() == 1 ? sources.get(0) : timeline(new Timeline.Joined(sources));
        return branches.stream()
                .map(branch -> delay(branch, FrameWindow.EACH_FRAME, target))
                .toList();
    }

    int upsampled(int source, int factor) {
        return factor == 1 ? source : timeline(new Timeline.Upsampled(source, factor));
    }

    String nextStatefulOpName() {
        return graph.freshName("~stage" + statefulOps.size());
    }

    void add(StatefulOp op) {
        statefulOps.add(op);
    }

    /** A constant input, copied into the step graph, or the empty name if it is omitted. */
    String constant(String value) {
        return value.isEmpty() || graph.constantOf(value).isPresent() ? value : graph.constant(trace.constant(value));
    }

    /**
     * Reshapes each row to the frame's shape. Axis {@code i} of the original tensor is axis {@code i + 1} of the
     * result.
     */
    String unflatten(String rows, long... frame) {
        return reshape(
                rows, LongStream.concat(LongStream.of(-1), Arrays.stream(frame)).toArray());
    }

    /** The inverse of {@link #unflatten}. */
    String flatten(String unflattened, long... frame) {
        return reshape(unflattened, -1, FrameMatrix.product(frame, 0, frame.length));
    }

    private Signal delay(Signal signal, FrameWindow window, int target) {
        String rows = signal.rows();
        if (target != signal.timeline() || window.size() > 1) {
            rows = delayed.computeIfAbsent(List.of(rows, window, target), key -> {
                Tensor empty = Tensor.zeros(signal.type(), 0, signal.width());
                DelayLine delay = new DelayLine(signal.timeline(), target, window, empty, nextStatefulOpName());
                add(delay);
                return flatten(delay.addTo(graph, signal.rows()), window.size(), signal.width());
            });
        }
        return all(rows, signal.type(), target, signal.frame(), signal.axis());
    }

    private int timeline(Timeline timeline) {
        if (!timelines.contains(timeline)) {
            timelines.add(timeline);
        }
        return timelines.indexOf(timeline);
    }

    private int length(int timeline, int run) {
        return (int)
                Timeline.countAll(timelines, trace.steps(run)).get(timeline).total();
    }
}
