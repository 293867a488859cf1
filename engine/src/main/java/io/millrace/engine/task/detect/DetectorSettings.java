package io.millrace.engine.task.detect;

import static java.util.Objects.requireNonNullElse;

import io.millrace.engine.Model;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Preprocessing;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked of a detector. A null leaves the choice to the family.
 *
 * @param ownFamily the user's own, in place of a named one
 * @param classes the labels to keep; empty for all
 * @param labels the user's class names; empty for the model's own
 */
record DetectorSettings(
        @Nullable String family,
        @Nullable DetectorFamily ownFamily,
        @Nullable Double minScore,
        @Nullable Double iou,
        @Nullable Integer maxDetections,
        List<String> classes,
        List<String> labels,
        Preprocessing.Overrides overrides)
        implements Serializable {
    DetectorSettings withFit(Fit fit) {
        return new DetectorSettings(
                family, ownFamily, minScore, iou, maxDetections, classes, labels, overrides.withFit(fit));
    }

    Suppression suppression(Suppression usual) {
        return new Suppression(
                requireNonNullElse(minScore, usual.minScore()),
                requireNonNullElse(iou, usual.iou()),
                usual.classAgnostic(),
                requireNonNullElse(maxDetections, usual.maxDetections()));
    }

    /** The preprocessing for a network that halves its input five times, and so cannot take just any size. */
    Preprocessing inStepsOf32(Model model, Preprocessing usual) {
        Preprocessing input = usual.forModel(model, overrides);
        boolean uneven = (input.fit().varies() && input.fit() != Fit.RECTANGLE)
                || input.width() % 32 != 0
                || input.height() % 32 != 0;
        if (uneven && !Preprocessing.pictureInput(model).isFixed()) {
            throw model.refusal("each side of its input must be a multiple of 32; change preprocess.size or the fit");
        }
        return input;
    }

    /** The user's names, or else the model's, or else the family's. */
    List<String> labels(Model model, List<String> usual) {
        if (!labels.isEmpty()) {
            return labels;
        }
        return model.labels().isEmpty() ? usual : model.labels();
    }
}
