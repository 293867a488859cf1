package io.millrace.engine.task.anomaly;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Model;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.shape.ExtractSubgraph;
import io.millrace.engine.internal.runtime.Probe;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * For exports of anomalib 2, which normalise and threshold in the graph. The raw score is not among their outputs, so
 * it is traced back from the normalised one.
 *
 * @param rawScore the name of that tensor
 */
record GraphScoring(String rawScore) implements Scoring {
    private static final String SCORE = "pred_score";
    private static final String LABEL = "pred_label";
    private static final String MAP = "anomaly_map";
    private static final String MASK = "pred_mask";
    /** The operators that releases and converters spell normalisation with. */
    private static final Set<String> ELEMENTWISE =
            Set.of("Add", "Sub", "Mul", "Div", "Clip", "Min", "Max", "Greater", "Less", "Where", "Cast", "Identity");

    static boolean suits(Model model) {
        return output(model, SCORE).isPresent();
    }

    static GraphScoring of(Model model) {
        Map<String, String> origins = origins(model.graph());
        boolean thresholded = output(model, LABEL).isPresent()
                && output(model, MAP).isPresent() == output(model, MASK).isPresent();
        if (!thresholded || Stream.of(SCORE, MAP).noneMatch(name -> isNormalised(model, name, origins))) {
            throw model.refusal("it has no threshold, without which no anomaly can be judged. Export it again after"
                    + " validation, with the post-processor's normalisation and thresholding on");
        }
        output(model, MAP).filter(map -> !HeatMap.fits(map)).ifPresent(map -> {
            throw model.refusal("its output " + map + " is not a map of one channel");
        });
        return new GraphScoring(origins.getOrDefault(SCORE, SCORE));
    }

    /** The model with the raw score as one more output. */
    Model withRawScore(Model model) {
        List<String> outputs = Stream.concat(model.outputs().stream().map(TensorSpec::name), Stream.of(rawScore))
                .toList();
        return model.rewritten("raw anomaly score", ExtractSubgraph.apply(model.graph(), List.of(), outputs));
    }

    @Override
    public Scores read(Map<String, Tensor> outputs) {
        ToDoubleFunction<String> scalar =
                name -> requireNonNull(outputs.get(name)).getDouble(0);
        Tensor map = outputs.get(MAP);
        return new Scores(
                scalar.applyAsDouble(LABEL) != 0,
                scalar.applyAsDouble(SCORE),
                scalar.applyAsDouble(rawScore),
                map == null
                        ? HeatMap.NONE
                        : new HeatMap(map.length(-1), map.floats(), flagged(requireNonNull(outputs.get(MASK)))));
    }

    private static BitSet flagged(Tensor mask) {
        BitSet flagged = new BitSet(mask.count());
        for (int i = 0; i < mask.count(); i++) {
            flagged.set(i, mask.getLong(i) != 0);
        }
        return flagged;
    }

    /** For each value that depends on the picture, the earliest one that gives it by arithmetic with constants. */
    private static Map<String, String> origins(Graph graph) {
        Map<String, String> origins = new HashMap<>();
        graph.inputs().forEach(input -> origins.put(input.name(), input.name()));
        for (Node node : graph.nodes()) {
            List<String> from = node.reads().stream()
                    .filter(origins::containsKey)
                    .map(origins::get)
                    .distinct()
                    .toList();
            if (from.size() == 1 && ELEMENTWISE.contains(node.op())) {
                origins.put(node.output(), from.get(0));
            } else if (!from.isEmpty()) {
                node.outputs().stream().filter(name -> !name.isEmpty()).forEach(name -> origins.put(name, name));
            }
        }
        return origins;
    }

    /** A model that was never validated compares its raw values with 0.5. A huge one then comes out unclipped. */
    private static boolean isNormalised(Model model, String output, Map<String, String> origins) {
        String origin = origins.getOrDefault(output, output);
        if (origin.equals(output)) {
            return false;
        }
        Graph tail = ExtractSubgraph.apply(model.graph(), List.of(origin), List.of(output));
        Tensor huge = Tensor.of(new float[] {Float.MAX_VALUE}, 1)
                .cast(tail.inputs().get(0).type());
        return requireNonNull(Probe.evaluate(tail, Map.of(origin, huge), List.of(output))
                                .get(output))
                        .getDouble(0)
                <= 1;
    }

    private static Optional<TensorSpec> output(Model model, String name) {
        return model.outputs().stream()
                .filter(output -> output.name().equals(name))
                .findFirst();
    }
}
