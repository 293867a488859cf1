package io.millrace.engine.internal.chunked.derive;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.ModelException;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.normalize.FoldConstants;
import io.millrace.engine.internal.runtime.Probe;
import io.millrace.engine.internal.runtime.Session;
import io.millrace.engine.internal.support.Noise;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a graph's time axis by trying candidate input shapes, and records a {@link Trace}. */
final class Tracer {
    private static final Logger LOG = LoggerFactory.getLogger(Tracer.class);

    /** Lengths to try, shortest first. They have many divisors, because some graphs take only multiples. */
    private static final int[] LENGTHS = {12, 48, 240, 3840, 15360};

    private static final int MAX_INPUT_ELEMENTS = 1 << 16;
    private static final long MAX_VALUE_BYTES = 32 << 20;

    /** With fewer frames than this, a value's padding cannot be told from its contents. */
    private static final int MIN_FRAMES = 4;

    private static final int MAX_CODEBOOKS = 32;
    private static final Pattern TIME = Pattern.compile("(?i)time|seq|length|frame|step");
    private static final String SHAPE = "~shape";

    private final TensorSpec declared;
    private final Graph graph;
    private final Map<String, TensorSpec> specs;
    private final Set<String> inputDependent = new LinkedHashSet<>();

    private Tracer(Graph source) {
        declared = source.inputs().get(0);
        long[] dynamic = new long[declaredShape().length];
        Arrays.fill(dynamic, -1);
        graph = FoldConstants.apply(source.withInputs(List.of(TensorSpec.of(declared.name(), declared.type(), dynamic)))
                .withOutputs(source.outputs().stream()
                        .map(output -> TensorSpec.unknown(output.name()))
                        .toList()));
        specs = Probe.specs(graph);
        inputDependent.add(declared.name());
        for (Node node : graph.nodes()) {
            if (!Set.of("Shape", "Size").contains(node.op())
                    && node.reads().stream().anyMatch(inputDependent::contains)) {
                inputDependent.addAll(node.outputs());
            }
        }
        inputDependent.remove("");
    }

    static Optional<Trace> trace(Graph graph) {
        try {
            return new Tracer(graph).firstTrace();
        } catch (ModelException e) {
            LOG.debug("The graph does not load with dynamic input axes", e);
            return Optional.empty();
        }
    }

    private Optional<Trace> firstTrace() {
        try (Session session = Session.open(instrumented(), EngineOptions.DEFAULT)) {
            return candidates().stream()
                    .flatMap(shape -> trace(session, shape).stream())
                    .findFirst();
        }
    }

    private Optional<Trace> trace(Session session, long[] shape) {
        TensorSpec input = TensorSpec.of(declared.name(), declared.type(), shape);
        int axis = Arrays.stream(shape).boxed().toList().indexOf(-1L);
        long width = -FrameMatrix.product(shape, 0, shape.length);
        Trace found = null;
        for (int length : LENGTHS) {
            if ((length > LENGTHS[0] && length * width > MAX_INPUT_ELEMENTS)
                    || (found != null && found.stepsWithin(MAX_VALUE_BYTES) < 2 * length)) {
                break;
            }
            Optional<Trace.Run> shorter = run(session, input, length);
            Optional<Trace.Run> longer = shorter.flatMap(unused -> run(session, input, 2 * length));
            if (longer.isPresent()) {
                // The two odd lengths expose any stride, whether it rounds up or down.
                List<Trace.Run> runs = Stream.of(
                                shorter, longer, run(session, input, length + 1), run(session, input, 2 * length - 1))
                        .flatMap(Optional::stream)
                        .toList();
                found = new Trace(graph, inputDependent, specs, axis, runs);
                if (isLongEnough(found)) {
                    break;
                }
            }
        }
        return Optional.ofNullable(found);
    }

    private boolean isLongEnough(Trace trace) {
        return trace.varyingAxes(graph.outputs().get(0).name()).length > 0
                && traced().allMatch(value -> Arrays.stream(trace.varyingAxes(value))
                        .allMatch(axis -> trace.shape(value, 0)[axis] >= MIN_FRAMES));
    }

    private Optional<Trace.Run> run(Session session, TensorSpec spec, int length) {
        Tensor input = Noise.sequence(spec, length, length);
        try {
            Map<String, Tensor> values = new HashMap<>(session.run(Map.of(spec.name(), input)));
            Map<String, long[]> shapes = new HashMap<>();
            traced().forEach(value -> shapes.put(
                    value, requireNonNull(values.remove(value + SHAPE)).longs()));
            return Optional.of(new Trace.Run(input, shapes, values));
        } catch (RecordException e) {
            return Optional.empty();
        }
    }

    private Stream<String> traced() {
        return inputDependent.stream().filter(specs::containsKey);
    }

    /**
     * The graph with extra outputs: the shape of each input-dependent tensor, and the other tensors that their nodes
     * consume.
     */
    private Graph instrumented() {
        List<Node> nodes = new ArrayList<>(graph.nodes());
        Set<String> outputs = new LinkedHashSet<>();
        graph.outputs().forEach(output -> outputs.add(output.name()));
        graph.nodes().stream()
                .filter(node -> node.outputs().stream().anyMatch(inputDependent::contains))
                .flatMap(node -> node.inputs().stream())
                .filter(value -> specs.containsKey(value)
                        && !inputDependent.contains(value)
                        && !graph.constants().containsKey(value))
                .forEach(outputs::add);
        traced().forEach(value -> {
            nodes.add(new Node(value + SHAPE, "Shape", List.of(value), List.of(value + SHAPE), Map.of()));
            outputs.add(value + SHAPE);
        });
        return graph.withNodes(nodes)
                .withOutputs(outputs.stream().map(TensorSpec::unknown).toList());
    }

    /**
     * Candidate input shapes with -1 for time, likeliest first. An axis that the exporter made static may still be
     * time.
     */
    private List<long[]> candidates() {
        long[] shape = declaredShape();
        boolean batched =
                shape.length > 2 || declared.toString().toLowerCase(Locale.ROOT).contains("[batch");
        List<Integer> lastFirst = IntStream.iterate(shape.length - 1, axis -> axis >= 0, axis -> axis - 1)
                .boxed()
                .toList();
        List<Integer> dynamic = lastFirst.stream()
                .filter(axis -> shape[axis] < 0 && (axis > 0 || !batched))
                .sorted(Comparator.comparing(axis -> !isNamedAsTime(axis)))
                .toList();
        List<long[]> candidates = new ArrayList<>();
        for (int time : dynamic.isEmpty()
                ? lastFirst.stream().filter(axis -> shape[axis] != 1).toList()
                : dynamic) {
            for (long channels : channelCounts()) {
                long[] candidate = Arrays.stream(shape).map(Math::abs).toArray();
                dynamic.stream()
                        .filter(axis -> axis != time && axis > 0)
                        .findFirst()
                        .ifPresent(axis -> candidate[axis] = channels);
                candidate[time] = -1;
                if (candidates.stream().noneMatch(earlier -> Arrays.equals(earlier, candidate))) {
                    candidates.add(candidate);
                }
            }
        }
        return candidates;
    }

    private boolean isNamedAsTime(int axis) {
        List<TensorSpec.Axis> axes = declared.axes();
        return axes != null && TIME.matcher(axes.get(axis).name()).find();
    }

    /**
     * Candidates for a dynamic channel axis. For float inputs they come from the first weights. For integer codes, the
     * number of codebooks is the smallest that the graph runs on.
     */
    private long[] channelCounts() {
        if (!declared.type().isFloating()) {
            return LongStream.rangeClosed(1, MAX_CODEBOOKS).toArray();
        }
        LongStream lengths = graph.nodes().stream()
                .flatMap(node -> node.inputs().stream())
                .map(graph.constants()::get)
                .filter(weights -> weights != null && weights.rank() > 1)
                .limit(2)
                .flatMapToLong(weights -> LongStream.of(weights.length(1), weights.length(0)));
        return LongStream.concat(lengths, LongStream.of(1)).distinct().toArray();
    }

    private long[] declaredShape() {
        return declared.rank() < 0 ? new long[] {1, -1, -1} : declared.shape();
    }
}
