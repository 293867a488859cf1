package io.millrace.engine.task.classify;

import io.millrace.engine.Model;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.task.CentreCrop;
import io.millrace.engine.internal.task.ModelFamily;
import java.util.List;
import java.util.Optional;

/** One kind of classifier. Their outputs are alike, so they differ in how they want a picture, and in what says so. */
interface ClassifierFamily extends ModelFamily {
    static List<ClassifierFamily> all() {
        return List.of(
                new YoloClassifier(),
                new TransformersClassifier(),
                new TimmClassifier(),
                new IntelClassifier(),
                new ImageNetClassifier());
    }

    /** Whether the model's format or metadata shows this family. */
    boolean isShownBy(Model model);

    /** The pixels that the makers' own code would make, or a {@link ModelException}. */
    Preprocessing preprocessing(Model model);

    /** What a fit of {@link Fit#CROP} keeps. */
    default CentreCrop crop(Model model) {
        return CentreCrop.torchvision(1);
    }

    /** Why the output holds no class scores, where the family's conventions or files show that. */
    default Optional<String> misfit(Model model, ClassScores scores) {
        return Optional.empty();
    }

    /** Whether the family can be named for a model that does not show it. */
    default boolean worksWithoutMetadata() {
        return true;
    }

    @Override
    default String expects() {
        return "[1, classes]" + (worksWithoutMetadata() ? "" : ", with its configuration files beside the model");
    }

    @Override
    default Match match(Model model) {
        if (ClassScores.outputs(model).isEmpty()) {
            return Match.NO;
        }
        return isShownBy(model) ? Match.CERTAIN : worksWithoutMetadata() ? Match.POSSIBLE : Match.NO;
    }
}
