package io.millrace.engine.task.detect;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.engine.Internal;
import io.millrace.engine.Model;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.pass.Optimizer;
import io.millrace.engine.internal.task.GraphEvidence;
import io.millrace.engine.internal.task.LabelFile;
import io.millrace.engine.internal.task.ModelFamily;
import io.millrace.engine.internal.task.VideoContext;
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

    private final DetectorSettings settings;

    private DetectTask(DetectorSettings settings) {
        this.settings = settings;
    }

    public static Builder builder() {
        return new Builder();
    }

    /** The family that a model certainly belongs to, if any. */
    public static Optional<String> familyOf(Model model) {
        return YoloTask.exportedFor(model)
                        .filter(task -> !task.equals(YoloTask.DETECT.key()))
                        .isPresent()
                ? Optional.empty()
                : ModelFamily.certain(model, BuiltInFamily.ALL).map(BuiltInFamily::name);
    }

    @Override
    public Class<Detections> answerType() {
        return Detections.class;
    }

    @Override
    public PictureHandler<Detections> openForPictures(TaskContext context) {
        return open(context, context.model(), "family").handler();
    }

    /**
     * Loads a detector with these settings for another task.
     *
     * @param familySetting what that task's user sets to name the detector's family, for messages
     * @hidden
     */
    @Internal
    public Detector open(TaskContext context, Model model, String familySetting) {
        DetectorFamily own = settings.ownFamily();
        if (own != null) {
            return new Detector(context, own.name(), DetectorPlan.of(own, model, settings), settings.classes(), false);
        }
        BuiltInFamily family = family(model, familySetting);
        DetectorPlan plan = family.plan(model, settings);
        Optional<VideoContext> video = VideoContext.claim(context);
        Optional<DetectorPlan> anySize = video.isPresent() ? AnySize.of(family, plan) : Optional.empty();
        plan = anySize.orElse(plan);
        if (family instanceof Yolo && Optimizer.isEnabled(context.options())) {
            plan = YoloRewrites.sparse(plan);
        }
        Detector detector = new Detector(context, family.name(), plan, settings.classes(), false);
        anySize.flatMap(freed -> video).ifPresent(detector::searchChangesOf);
        return detector;
    }

    /**
     * Loads an export for another of Ultralytics' tasks with these settings.
     *
     * @hidden
     */
    @Internal
    public Detector open(TaskContext context, YoloTask task) {
        return new Detector(context, Yolo.NAME, plan(context.model(), task), settings.classes(), task == YoloTask.OBB);
    }

    /**
     * The score that this model's detections must exceed: the one that was set, or else its family's.
     *
     * @hidden
     */
    @Internal
    public double minScore(Model model, YoloTask task) {
        return plan(model, task).suppression().minScore();
    }

    private DetectorPlan plan(Model model, YoloTask task) {
        DetectorFamily own = settings.ownFamily();
        if (task == YoloTask.DETECT) {
            return own == null ? family(model, "family").plan(model, settings) : DetectorPlan.of(own, model, settings);
        }
        if (own != null || !requireNonNullElse(settings.family(), Yolo.NAME).equals(Yolo.NAME)) {
            throw model.refusal("the task `" + task.key() + "` has one family, '" + Yolo.NAME + "'");
        }
        YoloTask.checkExportedFor(model, task.key());
        if (task == YoloTask.OBB && YoloTask.exportedFor(model).isEmpty() && !GraphEvidence.uses(model, "Cos")) {
            throw ModelFamily.misfit(model, Yolo.NAME, "neither its metadata nor its graph shows an angle");
        }
        return Yolo.plan(model, settings, task);
    }

    private BuiltInFamily family(Model model, String familySetting) {
        YoloTask.checkExportedFor(model, YoloTask.DETECT.key());
        return ModelFamily.choose(model, BuiltInFamily.ALL, settings.family(), familySetting);
    }

    /** Each method throws an {@link IllegalArgumentException} for a value that no model could take. */
    public static final class Builder {
        private @Nullable String family;
        private @Nullable DetectorFamily ownFamily;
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
            family = ModelFamily.named(name, BuiltInFamily.ALL).name();
            ownFamily = null;
            return this;
        }

        /** A family of your own, for a model that none of Millrace's can read. */
        public Builder family(DetectorFamily own) {
            ownFamily = requireNonNull(own, "family");
            family = null;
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

        /** Reads the names now, from a UTF-8 file with one on each line, a TensorFlow label map, YAML or JSON. */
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
            return new DetectTask(
                    new DetectorSettings(family, ownFamily, minScore, iou, maxDetections, classes, labels, all));
        }

        private static double fraction(String what, double value) {
            if (!(value >= 0 && value <= 1)) {
                throw new IllegalArgumentException(what + " must be from 0 to 1, not " + value);
            }
            return value;
        }
    }
}
