package io.millrace.engine.task.detect;

import io.millrace.engine.Model;
import io.millrace.engine.image.Placement;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.tensor.Tensor;
import java.util.List;
import java.util.Map;

/**
 * How one model is run and read.
 *
 * @param model the model to load, which the family may have rewritten
 * @param otherInputs what it takes beside the picture
 */
record DetectorPlan(
        Model model,
        Preprocessing preprocessing,
        Map<String, Tensor> otherInputs,
        Suppression suppression,
        ClassNames names,
        Decoder decoder) {
    /** As {@link DetectorFamily#decode}. */
    interface Decoder {
        List<Candidate> decode(Map<String, Tensor> outputs, Placement input, double minScore);
    }

    DetectorPlan(Model model, Preprocessing preprocessing, Suppression suppression, ClassNames names, Decoder decoder) {
        this(model, preprocessing, Map.of(), suppression, names, decoder);
    }

    static DetectorPlan of(DetectorFamily family, Model model, DetectorSettings settings) {
        int classes = family.classCount(model).orElse(ClassNames.UNKNOWN_COUNT);
        return new DetectorPlan(
                model,
                family.preprocessing().forModel(model, settings.overrides()),
                settings.suppression(new Suppression(
                        family.minScore(), family.iou(), family.isClassAgnostic(), Suppression.USUAL_MAX)),
                ClassNames.of(model, settings.labels(model, List.of()), 0, classes),
                family::decode);
    }
}
