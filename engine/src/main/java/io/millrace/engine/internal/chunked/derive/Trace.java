package io.millrace.engine.internal.chunked.derive;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.internal.analysis.ActivationMemory;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The shapes of a graph's tensors, recorded from runs on noise of a few lengths. Comparing the runs shows each tensor's
 * time axis, and the values of shape computations, without symbolic shape inference.
 */
public final class Trace {
    /** Operators that read all earlier or later frames, whatever the shapes say. */
    private static final Pattern UNBOUNDED =
            Pattern.compile("CumSum|Loop|Scan|LSTM|GRU|RNN|(Instance|Group)Norm.*|.*Attention");

    private static final Pattern SLICING = Pattern.compile("Slice|Split|Gather");

    /** One run. {@code values} has the graph's outputs, and the tensors that depend only on the input's shape. */
    record Run(Tensor input, Map<String, long[]> shapes, Map<String, Tensor> values) {}

    private final Graph graph;
    private final Set<String> inputDependent;
    private final Map<String, TensorSpec> specs;
    private final int timeAxis;
    private final List<Run> runs;

    /** The second run is the longest, and twice as long as the first. */
    Trace(Graph graph, Set<String> inputDependent, Map<String, TensorSpec> specs, int timeAxis, List<Run> runs) {
        this.graph = graph;
        this.inputDependent = inputDependent;
        this.specs = specs;
        this.timeAxis = timeAxis;
        this.runs = runs;
    }

    /** The trace of a graph with one input, or nothing if that cannot vary in length along any axis. */
    public static Optional<Trace> of(Graph graph) {
        return Tracer.trace(graph);
    }

    /** The graph, with its constants folded and all axes of its input dynamic. */
    public Graph graph() {
        return graph;
    }

    /** The input, with time as its only dynamic axis. */
    public TensorSpec input() {
        long[] shape = runs.get(0).input().shape();
        shape[timeAxis] = -1;
        return TensorSpec.of(graph.inputs().get(0).name(), runs.get(0).input().type(), shape);
    }

    public int timeAxis() {
        return timeAxis;
    }

    /** The longest input that was run. */
    public Tensor exampleInput() {
        return runs.get(1).input();
    }

    public Map<String, Tensor> exampleOutputs() {
        Map<String, Tensor> outputs = new LinkedHashMap<>();
        graph.outputs()
                .forEach(output -> outputs.put(
                        output.name(), requireNonNull(runs.get(1).values().get(output.name()))));
        return outputs;
    }

    /** The axes of a value whose lengths follow the input's. */
    public int[] varyingAxes(String value) {
        long[] shorter = shape(value, 0);
        long[] longer = shape(value, 1);
        return IntStream.range(0, Math.min(shorter.length, longer.length))
                .filter(axis -> shorter[axis] != longer[axis])
                .toArray();
    }

    /** The most input steps for which no value of the graph is larger than this. */
    public int stepsWithin(long sizeBytes) {
        return (int) Math.max(1, steps(1) * activations(1).growthWithin(sizeBytes, activations(0)));
    }

    /** The first node whose output clearly depends on the whole utterance. */
    public Optional<Node> unboundedNode() {
        return inputDependentNodes().stream()
                .filter(node ->
                        node.inputs().stream().anyMatch(input -> isTraced(input) && varyingAxes(input).length > 0))
                .filter(node -> {
                    int axes = isTraced(node.output()) ? varyingAxes(node.output()).length : 1;
                    return UNBOUNDED.matcher(node.op()).matches()
                            || axes > 1
                            || (axes == 0 && !SLICING.matcher(node.op()).matches());
                })
                .findFirst();
    }

    /** Whether a value depends on the input's contents. */
    boolean dependsOnInput(String value) {
        return inputDependent.contains(value);
    }

    List<Node> inputDependentNodes() {
        return graph.nodes().stream()
                .filter(node -> node.outputs().stream().anyMatch(this::dependsOnInput))
                .toList();
    }

    int runCount() {
        return runs.size();
    }

    int steps(int run) {
        return runs.get(run).input().length(timeAxis);
    }

    private ActivationMemory activations(int run) {
        return new ActivationMemory(
                graph,
                Set.of(graph.inputs().get(0).name()),
                value -> isTraced(value)
                        ? TensorSpec.of(value, type(value), shape(value, run))
                        : TensorSpec.unknown(value));
    }

    DataType type(String value) {
        return requireNonNull(specs.get(value)).type();
    }

    long[] shape(String value, int run) {
        return isTraced(value)
                ? requireNonNull(runs.get(run).shapes().get(value)).clone()
                : value(value, run).shape();
    }

    int timeAxis(String value) {
        int[] axes = varyingAxes(value);
        NotStreamableException.unless(axes.length == 1, "'" + value + "' has " + axes.length + " time axes");
        return axes[0];
    }

    /** A value's shape, with 1 for its time axis. */
    long[] frame(String value) {
        long[] frame = shape(value, 0);
        frame[timeAxis(value)] = 1;
        return frame;
    }

    /** The contents of a value that does not depend on the input's contents. */
    Tensor value(String value, int run) {
        Tensor found =
                graph.constants().getOrDefault(value, runs.get(run).values().get(value));
        if (found == null || dependsOnInput(value)) {
            throw new NotStreamableException("'" + value + "' depends on the input");
        }
        return found;
    }

    /** The contents of a value that does not depend on the input at all. */
    Tensor constant(String value) {
        return graph.constants().containsKey(value) ? value(value, 0) : sameInAllRuns(run -> value(value, run));
    }

    /** One frame of a tensor that is constant over time. Its time axis, if it has one, is counted from the end. */
    Tensor timeInvariant(String value, int axisFromEnd) {
        return sameInAllRuns(run -> {
            Tensor tensor = value(value, run);
            int axis = tensor.rank() - axisFromEnd;
            if (axis < 0 || tensor.length(axis) == 1) {
                return tensor;
            }
            Tensor first = tensor.slice(axis, 0, 1);
            NotStreamableException.unless(
                    tensor.equals(Tensor.concat(axis, Collections.nCopies(tensor.length(axis), first))),
                    "'" + value + "' depends on the position in time");
            return first;
        });
    }

    boolean isZero(String value) {
        return !dependsOnInput(value)
                && IntStream.range(0, runCount())
                        .mapToObj(run -> value(value, run))
                        .allMatch(tensor -> IntStream.range(0, tensor.count()).allMatch(i -> tensor.getDouble(i) == 0));
    }

    /** The result of a function, which must be the same for every traced run. */
    <T> T sameInAllRuns(IntFunction<T> ofRun) {
        T first = ofRun.apply(0);
        for (int run = 1; run < runCount(); run++) {
            NotStreamableException.unless(
                    first.equals(ofRun.apply(run)), "what it reads depends on the utterance's length");
        }
        return first;
    }

    private boolean isTraced(String value) {
        return runs.get(0).shapes().containsKey(value);
    }
}
