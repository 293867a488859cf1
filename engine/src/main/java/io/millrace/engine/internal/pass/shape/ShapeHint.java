package io.millrace.engine.internal.pass.shape;

import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.tensor.TensorSpec.Axis;
import java.util.ArrayList;
import java.util.Arrays;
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

    /** A multiple of every stride. */
    private static final int SOME_SIDE = 256;

    private ShapeHint() {}

    /** The model with the size that its task will give it, if its first input is a picture of dynamic size. */
    public static Model attach(Model model, long[] shape) {
        Graph hinted = model.inputs().get(0).rank() == shape.length ? attach(model.graph(), shape) : model.graph();
        return hinted.inputs().equals(model.inputs())
                ? model
                : model.rewritten("up to " + Arrays.toString(shape), hinted);
    }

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

    /**
     * The graph on a picture of its hinted size or else of any, for questions whose answers do not depend on the size,
     * such as a map's channels or stride.
     */
    public static GraphIndex atSomeSize(GraphIndex index) {
        List<TensorSpec> inputs = index.graph().inputs();
        if (inputs.isEmpty() || inputs.get(0).rank() != 4 || inputs.get(0).isFixed()) {
            return index;
        }
        GraphIndex sized = new GraphIndex(
                withAxes(assume(index.graph()), (i, axis) -> axis.isFree() ? Axis.of(i == 0 ? 1 : SOME_SIDE) : axis));
        try {
            TensorSpec unused = sized.spec(inputs.get(0).name());
            return sized;
        } catch (ModelException doesNotTakeThatSize) {
            return index;
        }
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
