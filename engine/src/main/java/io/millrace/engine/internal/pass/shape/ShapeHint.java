package io.millrace.engine.internal.pass.shape;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.tensor.TensorSpec.Axis;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A task's hint of the size that a dynamic picture input will usually have, for the cost estimates of the speed passes.
 * It is stored in the names of the dynamic axes.
 */
public final class ShapeHint {
    private static final Pattern HINT = Pattern.compile("axis \\d, up to (\\d{1,5})");

    private ShapeHint() {}

    /** Records the first input's largest shape on its dynamic axes, other than the batch. */
    public static Graph attach(Graph graph, long[] shape) {
        return withAxes(
                graph, (i, axis) -> i > 0 && axis.isFree() ? Axis.free("axis " + i + ", up to " + shape[i]) : axis);
    }

    /** The graph with each hinted axis fixed at its hint. */
    public static Graph assume(Graph graph) {
        return withAxes(graph, (i, axis) -> {
            Matcher hint = HINT.matcher(axis.name());
            return hint.matches() ? Axis.of(Long.parseLong(hint.group(1))) : axis;
        });
    }

    private static Graph withAxes(Graph graph, BiFunction<Integer, Axis, Axis> change) {
        List<TensorSpec> inputs = new ArrayList<>(graph.inputs());
        List<Axis> axes = inputs.isEmpty() ? null : inputs.get(0).axes();
        if (axes == null) {
            return graph;
        }
        List<Axis> changed = IntStream.range(0, axes.size())
                .mapToObj(i -> change.apply(i, axes.get(i)))
                .toList();
        inputs.set(0, new TensorSpec(inputs.get(0).name(), inputs.get(0).type(), changed));
        return graph.withInputs(inputs);
    }
}
