package io.millrace.engine.internal.pass.speed;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.ModelException;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.internal.pass.match.PictureAxes;
import io.millrace.engine.internal.pass.normalize.FoldConstants;
import io.millrace.engine.internal.pass.shape.ExtractSubgraph;
import io.millrace.engine.internal.runtime.Session;
import io.millrace.engine.internal.support.Distance;
import io.millrace.engine.internal.support.Noise;
import io.millrace.engine.internal.support.PassFailure;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Computes the box branch of an anchor-free detection head, as in YOLO from v8 on, only at the cells where a class
 * score passes the threshold.
 *
 * <p>Exporters write the box decoding in many ways, so it is not matched as a pattern. Instead, the graph's own
 * decoding and the one here are run on the same seeded feature maps, and must agree. The one here works at any picture
 * size.
 */
public final class SparseBoxes {
    private static final Logger LOG = LoggerFactory.getLogger(SparseBoxes.class);

    /** The added input, {@code 1 - threshold}. It is inverted so that a warm-up on zeros does not compute every box. */
    private static final String INVERTED_THRESHOLD = "millrace/headroom";

    /** Keeps a cell whose score is within rounding error of the threshold. */
    private static final double SLACK = 1e-5;

    /** Wide enough for half precision; an anchor that is off by half a cell is well outside. */
    private static final double MAX_DECODING_ERROR = 2e-3;

    private static final int MIN_OPSET = 11;

    /**
     * The box and class feature maps at one stride. Each side of a box is a distribution over bins (DFL), or one
     * number.
     */
    private record Level(TensorSpec distances, TensorSpec scores, long stride) {
        long bins() {
            return distances.shape()[1] / 4;
        }
    }

    /** The graph's own box decoding, cut off at the head's feature maps, and what it gives on seeded maps. */
    private record Reference(
            Graph decoding, List<Level> levels, PictureAxes axes, Map<String, Tensor> maps, Tensor output) {
        /** Empty if the graph has no such maps, or if its output cannot be computed from them alone. */
        static Optional<Reference> of(Graph graph, TensorSpec picture) {
            try {
                GraphIndex fixed = new GraphIndex(FoldConstants.apply(graph.withInputs(List.of(picture))));
                PictureAxes axes = PictureAxes.of(picture);
                List<Level> levels = findLevels(fixed, axes);
                if (levels.isEmpty()) {
                    return Optional.empty();
                }
                Random random = new Random(1);
                Map<String, Tensor> maps = new LinkedHashMap<>();
                levels.stream()
                        .flatMap(level -> Stream.of(level.distances, level.scores))
                        .forEach(map -> maps.put(map.name(), Noise.of(map, random, -4, 4)));
                Graph decoding = ExtractSubgraph.apply(fixed.graph(), List.copyOf(maps.keySet()), List.of());
                return Optional.of(new Reference(decoding, levels, axes, maps, run(decoding, maps)));
            } catch (ModelException | RecordException e) {
                LOG.debug("The graph's own box decoding cannot be run alone", e);
                return Optional.empty();
            }
        }
    }

    private SparseBoxes() {}

    /**
     * Rewrites a graph whose output is {@code [1, 4 + classes, cells]}. The new output has the cells that pass, in
     * their old order, with boxes in pixels. The graph also takes {@link #inputs}.
     *
     * @param picture the graph's one input, with every length set
     * @return nothing where the graph has no such head
     */
    public static Optional<Graph> apply(Graph graph, TensorSpec picture) {
        if (graph.opset() < MIN_OPSET
                || graph.inputs().size() != 1
                || graph.outputs().size() != 1
                || picture.rank() != 4) {
            return Optional.empty();
        }
        try {
            return Reference.of(graph, picture)
                    .filter(SparseBoxes::decodesAlike)
                    .map(reference -> sparse(graph, reference.levels));
        } catch (RuntimeException e) {
            PassFailure.report("the sparse-boxes pass", e);
            return Optional.empty();
        }
    }

    /** What the rewritten graph takes beside the picture. */
    public static Map<String, Tensor> inputs(double minScore) {
        return Map.of(INVERTED_THRESHOLD, Tensor.of(new float[] {(float) (1 - minScore + SLACK)}));
    }

    private static List<Level> findLevels(GraphIndex index, PictureAxes axes) {
        TensorSpec output = index.spec(index.graph().outputs().get(0).name());
        Map<Long, List<TensorSpec>> maps = new TreeMap<>();
        Set<String> seen = new HashSet<>();
        Deque<String> open = new ArrayDeque<>(List.of(output.name()));
        while (!open.isEmpty()) {
            TensorSpec value = index.spec(open.pop());
            if (seen.add(value.name())) {
                long stride = index.producer(value.name(), "Conv").isPresent() ? axes.strideOf(value) : 0;
                if (stride > 0) {
                    maps.computeIfAbsent(stride, key -> new ArrayList<>()).add(value);
                } else {
                    index.producer(value.name()).ifPresent(node -> node.reads().forEach(open::push));
                }
            }
        }
        List<Level> levels = new ArrayList<>();
        for (Map.Entry<Long, List<TensorSpec>> level : maps.entrySet()) {
            List<TensorSpec> pair = level.getValue();
            if (pair.size() != 2 || output.rank() != 3) {
                return List.of();
            }
            int scores = pair.get(0).shape()[1] == output.shape()[1] - 4 ? 0 : 1;
            long[] distances = pair.get(1 - scores).shape();
            if (distances[0] != 1 || distances[1] % 4 != 0 || pair.get(scores).shape()[1] != output.shape()[1] - 4) {
                return List.of();
            }
            levels.add(new Level(pair.get(1 - scores), pair.get(scores), level.getKey()));
        }
        return levels;
    }

    private static boolean decodesAlike(Reference reference) {
        PictureAxes axes = reference.axes;
        Map<String, Tensor> inputs = new HashMap<>(reference.maps);
        inputs.putAll(inputs(0));
        Tensor expected = reference.output;
        Tensor actual = run(sparse(reference.decoding, reference.levels), inputs);
        if (!Arrays.equals(expected.shape(), actual.shape())) {
            return false;
        }
        // TensorFlow exports give boxes as fractions of the picture.
        return Stream.of(new long[] {1, 1}, new long[] {axes.width(), axes.height()})
                .anyMatch(units -> IntStream.range(0, actual.length(1)).allMatch(row -> {
                    float[] scaled = expected.slice(1, row, row + 1).floats();
                    for (int cell = 0; cell < scaled.length && row < 4; cell++) {
                        scaled[cell] *= (float) units[row % 2];
                    }
                    return Distance.relative(Tensor.of(scaled, 1, 1, scaled.length), actual.slice(1, row, row + 1))
                            <= MAX_DECODING_ERROR;
                }));
    }

    private static Tensor run(Graph graph, Map<String, Tensor> inputs) {
        try (Session session = Session.open(graph, EngineOptions.DEFAULT)) {
            return session.run(inputs).values().iterator().next();
        }
    }

    private static Graph sparse(Graph graph, List<Level> levels) {
        List<TensorSpec> maps = levels.stream()
                .flatMap(level -> Stream.of(level.distances, level.scores))
                .toList();
        GraphIndex body = new GraphIndex(graph.withOutputs(maps).pruned());
        GraphBuilder builder = GraphBuilder.rewriting(graph).scope("boxes");
        graph.inputs().forEach(builder::input);
        builder.input(TensorSpec.of(INVERTED_THRESHOLD, DataType.FLOAT32));
        body.graph().nodes().forEach(builder::add);
        List<String> rows =
                levels.stream().map(level -> decode(builder, level, body)).toList();
        long columns = 4 + levels.get(0).scores.shape()[1];
        builder.output(
                builder.reshape(builder.transpose(builder.concat(0, rows), 1, 0), 1, columns, -1),
                TensorSpec.of(graph.outputs().get(0).name(), DataType.FLOAT32, 1, columns, -1));
        return builder.build();
    }

    /** {@code [cells that pass, 4 + classes]}. */
    private static String decode(GraphBuilder graph, Level level, GraphIndex body) {
        String best = graph.cast(graph.reduce("ReduceMax", level.scores.name(), 1), DataType.FLOAT32);
        String passes =
                graph.add("Greater", graph.add("Add", graph.add("Sigmoid", best), INVERTED_THRESHOLD), graph.scalar(1));
        SparseCells cells = SparseCells.where(graph, graph.cast(passes, DataType.FLOAT32));

        String sides = cells.compute(level.distances.name(), body);
        if (level.bins() > 1) {
            String probabilities = graph.node("Softmax", graph.reshape(sides, -1, level.bins()))
                    .with("axis", 1)
                    .output();
            Tensor bins = Tensor.of(LongStream.range(0, level.bins()).toArray(), level.bins(), 1);
            sides = graph.reshape(
                    graph.add("MatMul", probabilities, graph.constant(bins.cast(DataType.FLOAT32))), -1, 4);
        }
        String centres = graph.add("Add", cells.positions(), graph.scalar(0.5));
        float[] centreAndSize = {
            -0.5f, 0, 1, 0, // left
            0, -0.5f, 0, 1, // top
            0.5f, 0, 1, 0, // right
            0, 0.5f, 0, 1, // bottom
            0, 1, 0, 0, // the cell's row
            1, 0, 0, 0, // the cell's column
        };
        String boxes = graph.add(
                "MatMul", graph.concat(1, List.of(sides, centres)), graph.constant(Tensor.of(centreAndSize, 6, 4)));
        return graph.concat(
                1,
                List.of(
                        graph.add("Mul", boxes, graph.scalar((double) level.stride)),
                        graph.add("Sigmoid", cells.gather(level.scores.name()))));
    }
}
