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

/** The step so far, and what the rules need to add to it. */
final class StepBuilder implements OnnxOps {
    private final Trace trace;
    private final GraphBuilder graph;
    private final List<Timeline> timelines = new ArrayList<>(List.of(new Timeline.Input()));
    private final List<StatefulOp> stages = new ArrayList<>();
    private final Map<String, Signal> signals = new HashMap<>();
    private final Map<List<Object>, String> tapped = new HashMap<>();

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
        return new StepGraph(graph.build(), trace.timeAxis(), timelines, stages, outputs);
    }

    /** Says that a value of the whole graph is these rows. */
    void define(String value, String rows, int timeline) {
        define(value, all(rows, trace.type(value), timeline, trace.frame(value), trace.timeAxis(value)));
    }

    void define(String value, Signal signal) {
        for (int run = 0; run < trace.runCount(); run++) {
            NotStreamableException.unless(
                    signal.picks().get(run).length == trace.shape(value, run)[signal.axis()],
                    "its length does not follow from its input's");
        }
        signals.put(value, signal);
    }

    /** A signal that consists of all the rows. */
    Signal all(String rows, DataType type, int timeline, long[] frame, int axis) {
        List<int[]> picks = IntStream.range(0, trace.runCount())
                .mapToObj(run -> IntStream.range(0, length(timeline, run)).toArray())
                .toList();
        return new Signal(rows, type, timeline, frame, axis, picks);
    }

    /** A value with its padding and cropping still to be done. */
    Signal lazySignal(String value) {
        Signal signal = signals.get(value);
        if (signal == null) {
            throw new NotStreamableException("'" + value + "' does not run along time");
        }
        return signal;
    }

    /** A value with one row for each of its frames. */
    Signal signal(String value) {
        return windows(lazySignal(value), 1, 1, 1);
    }

    /** The places of a window over a signal. Each row holds {@code size} frames, one after the other. */
    Signal windows(Signal signal, int size, int dilation, int stride) {
        TimePadding edges =
                trace.agreed(run -> TimePadding.of(signal.picks().get(run), length(signal.timeline(), run)));
        FrameWindow window = new FrameWindow(edges, size, dilation, stride);
        int target =
                window.keepsPace() ? signal.timeline() : timeline(new Timeline.Windowed(signal.timeline(), window));
        return tap(signal, window, target);
    }

    /** Values that meet, each delayed until the slowest has caught up. */
    List<Signal> aligned(List<String> values) {
        List<Signal> branches = values.stream().map(this::signal).toList();
        List<Integer> sources =
                branches.stream().map(Signal::timeline).distinct().sorted().toList();
        int target = sources.size() == 1 ? sources.get(0) : timeline(new Timeline.Joined(sources));
        return branches.stream()
                .map(branch -> tap(branch, FrameWindow.EACH_FRAME, target))
                .toList();
    }

    int spread(int source, int factor) {
        return factor == 1 ? source : timeline(new Timeline.Spread(source, factor));
    }

    String nextStageName() {
        return graph.freshName("~stage" + stages.size());
    }

    void add(StatefulOp stage) {
        stages.add(stage);
    }

    /** An input that is the same for every utterance, or the empty name if it is left out. */
    String constant(String value) {
        return value.isEmpty() || graph.constantOf(value).isPresent() ? value : graph.constant(trace.constant(value));
    }

    /** Rows with each in a frame's shape. Axis {@code i} of the whole graph's value is axis {@code i + 1} of it. */
    String framed(String rows, long... frame) {
        return reshape(
                rows, LongStream.concat(LongStream.of(-1), Arrays.stream(frame)).toArray());
    }

    /** The reverse of {@link #framed}. */
    String flat(String framed, long... frame) {
        return reshape(framed, -1, FrameMatrix.product(frame, 0, frame.length));
    }

    private Signal tap(Signal signal, FrameWindow window, int target) {
        String rows = signal.rows();
        if (target != signal.timeline() || window.size() > 1) {
            rows = tapped.computeIfAbsent(List.of(rows, window, target), key -> {
                Tensor empty = Tensor.zeros(signal.type(), 0, signal.width());
                DelayLine tap = new DelayLine(signal.timeline(), target, window, empty, nextStageName());
                add(tap);
                return flat(tap.addTo(graph, signal.rows()), window.size(), signal.width());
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
