package io.millrace.engine.task.detect;

import io.millrace.engine.Internal;
import io.millrace.engine.Model;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.pass.Optimizer;
import io.millrace.engine.internal.task.ModelFamily;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.TaskContext;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds objects in an encoded picture. Whatever is not set follows the model's family.
 *
 * <pre>{@code
 * DetectTask people = DetectTask.builder().minScore(0.4).classes(List.of("person")).build();
 * }</pre>
 */
public final class DetectTask implements PictureTask<Detections> {
    private static final long serialVersionUID = 1L;

    private final Settings settings;

    private DetectTask(Settings settings) {
        this.settings = settings;
    }

    public static Builder builder() {
        return new Builder();
    }

    /** The family that a model certainly belongs to, if any. */
    public static Optional<String> familyOf(Model model) {
        return ModelFamily.certain(model, Family.ALL).map(Family::name);
    }

    @Override
    public Class<Detections> answerType() {
        return Detections.class;
    }

    @Override
    public PictureHandler<Detections> openForPictures(TaskContext context) {
        return open(context, context.model(), "family")::detect;
    }

    /**
     * Loads a detector with these settings for another task.
     *
     * @param familySetting what that task's user sets to name the detector's family, for messages
     * @hidden
     */
    @Internal
    public Detector open(TaskContext context, Model model, String familySetting) {
        Family family = ModelFamily.choose(model, Family.ALL, settings.family(), familySetting);
        Family.Plan plan = family.plan(model, settings);
        if (family instanceof Yolo && Optimizer.isEnabled(context.options())) {
            plan = YoloRewrites.sparse(plan);
        }
        return new Detector(context, plan, settings.classes());
    }

    /**
     * The score that this model's detections must exceed: the one that was set, or else its family's.
     *
     * @hidden
     */
    @Internal
    public double minScore(Model model) {
        return ModelFamily.choose(model, Family.ALL, settings.family(), "family")
                .plan(model, settings)
                .selection()
                .minScore();
    }

    /** Each method throws an {@link IllegalArgumentException} for a value that no model could take. */
    public static final class Builder {
        private @Nullable String family;
        private @Nullable Double minScore;
        private @Nullable Double iou;
        private @Nullable Integer maxDetections;
        private @Nullable Fit fit;
        private List<String> classes = List.of();
        private List<String> labels = List.of();
        private Preprocessing.Overrides overrides = Preprocessing.Overrides.NONE;

        private Builder() {}

        /** A name such as {@code yolo}. It is needed only where the model cannot be recognised. */
        public Builder family(String name) {
            family = ModelFamily.named(name, Family.ALL).name();
            return this;
        }

        /** The score, from 0 to 1, that a detection must exceed. */
        public Builder minScore(double score) {
            minScore = fraction("the least score", score);
            return this;
        }

        /** The overlap with a better box, from 0 to 1, above which a box is dropped. */
        public Builder iou(double overlap) {
            iou = fraction("the overlap", overlap);
            return this;
        }

        /** The most detections in one picture. */
        public Builder maxDetections(int count) {
            if (count < 1) {
                throw new IllegalArgumentException("the most detections must be at least 1, not " + count);
            }
            maxDetections = count;
            return this;
        }

        /** Keeps only the classes with these labels or numbers. */
        public Builder classes(List<String> names) {
            classes = List.copyOf(names);
            return this;
        }

        /** Names the classes, in their order, in place of the model's own names. */
        public Builder labels(List<String> names) {
            labels = List.copyOf(names);
            return this;
        }

        /** Reads the names now, from a UTF-8 file with one on each line, or from a TensorFlow label map. */
        public Builder labels(Path file) {
            return labels(LabelFile.read(file));
        }

        /** Names the classes as COCO does, for a model that was trained on it and does not say so. */
        public Builder cocoLabels() {
            return labels(Coco.NAMES);
        }

        /** How the picture is brought to the model's size. It wins over the fit in {@link #preprocessing}. */
        public Builder fit(Fit how) {
            fit = how;
            return this;
        }

        public Builder preprocessing(Preprocessing.Overrides changes) {
            overrides = changes;
            return this;
        }

        public DetectTask build() {
            Preprocessing.Overrides all = fit == null ? overrides : overrides.withFit(fit);
            return new DetectTask(new Settings(family, minScore, iou, maxDetections, classes, labels, all));
        }

        private static double fraction(String what, double value) {
            if (!(value >= 0 && value <= 1)) {
                throw new IllegalArgumentException(what + " must be from 0 to 1, not " + value);
            }
            return value;
        }
    }
}
