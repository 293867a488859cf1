package io.millrace.engine.task.classify;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Model;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.store.HubConfig;
import io.millrace.engine.internal.task.GraphEvidence;
import io.millrace.engine.internal.task.ModelFamily;
import io.millrace.engine.internal.task.Probabilities;
import io.millrace.engine.internal.task.TrialRun;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The output that holds a classifier's scores, and what turns its values into probabilities.
 *
 * @param count the number of classes
 */
record ClassScores(String output, int count, Activation activation) {
    /** What the graph leaves to be done. */
    enum Activation {
        NONE,
        SOFTMAX,
        SIGMOID
    }

    /** An output that ends in one of these holds features. */
    private static final Set<String> FEATURE_OPS =
            Set.of("Relu", "PRelu", "LeakyRelu", "Tanh", "LpNormalization", "LayerNormalization");

    /** Wide enough for a quantised softmax over a few classes. */
    private static final double SUM_TOLERANCE = 0.02;

    /** The outputs that are one row of numbers for a picture. */
    static List<TensorSpec> outputs(Model model) {
        if (model.inputs().size() != 1
                || !Set.of(4, -1).contains(model.inputs().get(0).rank())) {
            return List.of();
        }
        return model.outputs().stream()
                .filter(output -> output.type().isFloating())
                .filter(output -> output.rank() <= 2
                        || (output.rank() == 4
                                && Arrays.stream(output.shape())
                                                .skip(1)
                                                .filter(length -> length != 1)
                                                .count()
                                        <= 1))
                .toList();
    }

    /**
     * @param asked the output that the user named
     * @throws ModelException if there is no such output, if there are several to choose from, or if it holds no scores
     */
    static ClassScores of(Model model, String family, Preprocessing input, @Nullable String asked) {
        TensorSpec output = choose(model, asked);
        String name = output.name();
        if (!Collections.disjoint(GraphEvidence.lastOps(model, name), FEATURE_OPS)) {
            throw ModelFamily.misfit(model, family, "its output " + output + " holds features, not class scores");
        }
        long[] axes =
                Arrays.stream(output.shape()).skip(output.rank() > 1 ? 1 : 0).toArray();
        int count = axes.length > 0 && Arrays.stream(axes).allMatch(length -> length > 0)
                ? (int) Arrays.stream(axes).max().orElseThrow()
                : TrialRun.output(model, input, name).count();
        return new ClassScores(name, count, activation(model, input, name, count));
    }

    /** The probabilities, or a {@link RecordException} if they are none. */
    double[] read(Map<String, Tensor> outputs) {
        double[] values = values(requireNonNull(outputs.get(output)));
        DoubleStream scores =
                switch (activation) {
                    case NONE -> Arrays.stream(values);
                    case SOFTMAX -> Arrays.stream(Probabilities.softmax(values));
                    case SIGMOID -> Arrays.stream(values).map(Probabilities::sigmoid);
                };
        return scores.map(Probabilities::checked).toArray();
    }

    private static TensorSpec choose(Model model, @Nullable String asked) {
        List<TensorSpec> all = outputs(model);
        String wanted =
                asked == null && all.size() > 1 && !HubConfig.model(model).isMissingNode() ? "logits" : asked;
        List<TensorSpec> chosen = all.stream()
                .filter(output -> wanted == null || output.name().equals(wanted))
                .toList();
        if (chosen.size() != 1) {
            throw model.refusal((asked == null ? "it has several outputs" : "it has no scores named '" + asked + "'")
                    + "; set classify.output to one of " + all);
        }
        return chosen.get(0);
    }

    /** Where the graph's last operator does not settle it, probabilities show themselves by adding up to 1. */
    private static Activation activation(Model model, Preprocessing input, String output, int count) {
        if (GraphEvidence.endsInProbabilities(model, output)) {
            return Activation.NONE;
        }
        if (count == 1 || HubConfig.model(model).path("problem_type").asText().startsWith("multi_label")) {
            return Activation.SIGMOID;
        }
        if (Set.of("Gemm", "MatMul", "Conv", "LogSoftmax").containsAll(GraphEvidence.lastOps(model, output, "Add"))
                && !GraphEvidence.lastOps(model, output, "Add").isEmpty()) {
            return Activation.SOFTMAX;
        }
        double[] trial = values(TrialRun.output(model, input, output));
        boolean probabilities = Arrays.stream(trial).allMatch(Probabilities::holds)
                && Math.abs(Arrays.stream(trial).sum() - 1) < SUM_TOLERANCE;
        return probabilities ? Activation.NONE : Activation.SOFTMAX;
    }

    private static double[] values(Tensor tensor) {
        return IntStream.range(0, tensor.count()).mapToDouble(tensor::getDouble).toArray();
    }
}
