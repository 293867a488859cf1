package io.millrace.engine.task.classify;

import io.millrace.engine.Model;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.store.HubConfig;
import io.millrace.engine.internal.task.GraphEvidence;
import io.millrace.engine.tensor.TensorSpec;
import java.util.List;
import java.util.Optional;

/** The models of Intel's Open Model Zoo, which have any normalisation in their graph. */
final class IntelClassifier implements ClassifierFamily {
    @Override
    public String name() {
        return "intel";
    }

    /** Its attribute models are OpenVINO files with several outputs, which end in probabilities. */
    @Override
    public boolean isShownBy(Model model) {
        List<TensorSpec> outputs = ClassScores.outputs(model);
        return model.format().startsWith("OpenVINO")
                && model.labels().isEmpty()
                && HubConfig.model(model).isMissingNode()
                && outputs.size() > 1
                && outputs.size() == model.outputs().size()
                && outputs.stream()
                        .anyMatch(output ->
                                output.rank() == 4 && GraphEvidence.endsInProbabilities(model, output.name()));
    }

    @Override
    public Preprocessing preprocessing(Model model) {
        return Preprocessing.of(224, 224, Fit.STRETCH, ChannelOrder.BGR);
    }

    /** Its attributes have their sigmoid in the graph, so a bare number is a measurement, such as an age. */
    @Override
    public Optional<String> misfit(Model model, ClassScores scores) {
        return scores.activation() == ClassScores.Activation.SIGMOID
                ? Optional.of("its output '" + scores.output() + "' is a measurement, not a class's score")
                : Optional.empty();
    }
}
