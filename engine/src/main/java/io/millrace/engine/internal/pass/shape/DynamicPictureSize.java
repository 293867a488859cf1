package io.millrace.engine.internal.pass.shape;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.ModelException;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.internal.pass.match.PictureAxes;
import io.millrace.engine.internal.runtime.Session;
import io.millrace.engine.internal.support.PassFailure;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes height and width dynamic in a convolutional graph whose exporter wrote them into {@code Resize} and {@code
 * Reshape} nodes.
 */
public final class DynamicPictureSize {
    private static final Logger LOG = LoggerFactory.getLogger(DynamicPictureSize.class);

    private final GraphIndex index;
    private final PictureAxes axes;

    /** The latest feature map before the node that is being rewritten. */
    private @Nullable TensorSpec map;

    private DynamicPictureSize(Graph graph) {
        index = new GraphIndex(graph);
        axes = PictureAxes.of(graph.inputs().get(0));
    }

    /**
     * Makes the height and width of the first input dynamic.
     *
     * @param stride what the height and width will be multiples of
     * @param others the graph's other inputs, for a test run
     * @return empty if the graph then fails at another size
     */
    public static Optional<Graph> apply(Graph graph, int stride, Map<String, Tensor> others) {
        DynamicPictureSize pass = new DynamicPictureSize(graph);
        TensorSpec picture = graph.inputs().get(0);
        List<TensorSpec> inputs = new ArrayList<>(graph.inputs());
        inputs.set(0, TensorSpec.of(picture.name(), picture.type(), pass.sized(picture, -1, -1)));
        Graph dynamic = pass.index.rewrite(pass::rewrite).graph().withInputs(inputs);

        Map<String, Tensor> trial = new HashMap<>(others);
        trial.put(picture.name(), Tensor.zeros(picture.type(), pass.sized(picture, 3L * stride, 7L * stride)));
        try (Session session = Session.open(dynamic, EngineOptions.DEFAULT)) {
            try {
                session.run(trial);
                return Optional.of(dynamic);
            } catch (RecordException e) {
                LOG.debug("The graph still depends on the picture's size", e);
            }
            // At its own size the rewritten graph must run, whatever else is fixed in it.
            trial.put(
                    picture.name(),
                    Tensor.zeros(picture.type(), pass.sized(picture, pass.axes.height(), pass.axes.width())));
            session.run(trial);
        } catch (ModelException | RecordException e) {
            PassFailure.report("the dynamic-picture-size pass", e);
        }
        return Optional.empty();
    }

    private long[] sized(TensorSpec picture, long height, long width) {
        long[] shape = picture.shape();
        shape[axes.first()] = height;
        shape[axes.first() + 1] = width;
        return shape;
    }

    private Optional<Consumer<GraphBuilder>> rewrite(Node node) {
        TensorSpec result = index.spec(node.output());
        if (node.op().endsWith("Conv") && axes.strideOf(result) > 0) {
            map = result;
        }
        if (node.op().equals("Resize")) {
            return ResizeByScales.byScales(node, index);
        }
        return node.op().equals("Reshape")
                        && map != null
                        && result.isFixed()
                        && index.constant(node.input(1)).isPresent()
                ? dynamicReshape(node, result.shape(), map)
                : Optional.empty();
    }

    /** Attention blocks flatten a feature map to {@code height * width} tokens, and later reshape them back. */
    private static Optional<Consumer<GraphBuilder>> dynamicReshape(Node node, long[] shape, TensorSpec map) {
        long height = map.shape()[2];
        long width = map.shape()[3];
        for (int axis = shape.length - 2; axis > 0; axis--) {
            if (shape[axis] == height && shape[axis + 1] == width) {
                long[] before = Arrays.copyOf(shape, axis);
                long[] after = Arrays.copyOfRange(shape, axis + 2, shape.length);
                return Optional.of(graph -> {
                    String grid = graph.gather(graph.add("Shape", map.name()), graph.ints(2, 3), 0);
                    String target = graph.concat(0, List.of(graph.ints(before), grid, graph.ints(after)));
                    graph.add(node.withInputs(List.of(node.input(0), target)));
                });
            }
        }
        for (int axis = shape.length - 1; axis > 0; axis--) {
            if (shape[axis] == height * width) {
                shape[axis] = -1;
                return Optional.of(graph -> graph.add(node.withInputs(List.of(node.input(0), graph.ints(shape)))));
            }
        }
        return Optional.empty();
    }
}
