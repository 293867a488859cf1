package io.millrace.engine.task.anomaly;

import io.millrace.engine.Engine;
import io.millrace.engine.Model;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.task.RegionHandler;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.Task;
import io.millrace.engine.task.TaskContext;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Judges whether an encoded picture is like the flawless ones that an anomalib model has learned, and where it is not.
 * The thresholds are always the model's own.
 *
 * <pre>{@code
 * try (Predictor<Anomaly> judge = Predictor.open(AnomalyTask.builder().build(), Model.read("cfa/model.onnx"))) {
 *     boolean reject = judge.predict(Files.readAllBytes(photo)).anomalous();
 * }
 * }</pre>
 */
public final class AnomalyTask implements PictureTask<Anomaly> {
    private static final long serialVersionUID = 1L;
    private static final String FAMILY = "anomalib";

    private final Preprocessing.Overrides overrides;
    private final @Nullable Double crop;

    private AnomalyTask(Builder builder) {
        overrides = builder.overrides;
        crop = builder.crop;
    }

    public static Builder builder() {
        return new Builder();
    }

    /** The family that a model certainly belongs to, if any. */
    public static Optional<String> familyOf(Model model) {
        boolean certain = GraphScoring.suits(model) || model.metadata().containsKey(MetadataScoring.IMAGE_THRESHOLD);
        return certain ? Optional.of(FAMILY) : Optional.empty();
    }

    @Override
    public Class<Anomaly> answerType() {
        return Anomaly.class;
    }

    @Override
    public PictureHandler<Anomaly> openForPictures(TaskContext context) {
        return open(context, Inspection::anomaly);
    }

    /**
     * A task with the same settings that draws each picture: the heat map, the regions, and a frame with the verdict
     * around what the model saw.
     */
    public Task<Drawing> heatMaps() {
        return new HeatMaps(this);
    }

    private <R> PictureHandler<R> open(TaskContext context, Function<Inspection, R> answer) {
        Model model = context.model();
        String input = Preprocessing.pictureInput(model).name();
        Scoring scoring = GraphScoring.suits(model) ? GraphScoring.of(model) : MetadataScoring.of(model);
        InputTransform transform = transform(model);
        Engine engine = context.load(scoring instanceof GraphScoring inGraph ? inGraph.withRawScore(model) : model);
        return (RegionHandler<R>) (picture, region) -> {
            // anomalib ignores EXIF orientation, so its models have learned the stored pixels. A crop has none.
            Box crop = picture.cropBounds(region);
            Picture shown = crop.equals(picture.bounds()) ? picture : picture.crop(crop);
            Preprocessing.Prepared prepared = transform.prepare(shown.asStored());
            Box seen = transform.seen(prepared.placement());
            return Step.run(
                    engine,
                    Map.of(input, prepared.tensor()),
                    outputs -> answer.apply(new Inspection(picture, shown, crop, seen, scoring.read(outputs))));
        };
    }

    private InputTransform transform(Model model) {
        InputTransform own = InputTransform.of(model);
        return new InputTransform(
                own.preprocessing().forModel(model, overrides),
                crop == null ? own.cropBefore() : Box.around(0.5, 0.5, crop, crop),
                own.cropInside(),
                overrides.setsSize() || overrides.fit() != null ? 0 : own.ownSizeUpTo());
    }

    private record HeatMaps(AnomalyTask task) implements PictureTask<Drawing> {
        @Override
        public Class<Drawing> answerType() {
            return Drawing.class;
        }

        @Override
        public PictureHandler<Drawing> openForPictures(TaskContext context) {
            return task.open(context, Inspection::draw);
        }
    }

    /** Each method throws an {@link IllegalArgumentException} for a value that no model could take. */
    public static final class Builder {
        private Preprocessing.Overrides overrides = Preprocessing.Overrides.NONE;
        private @Nullable Double crop;

        private Builder() {}

        /** The family's name. While there is only one, it is never needed. */
        public Builder family(String name) {
            if (!FAMILY.equalsIgnoreCase(name)) {
                throw new IllegalArgumentException(
                        "there is no family '" + name + "' for this task; there is " + FAMILY);
            }
            return this;
        }

        /**
         * The share of each side that the model is shown, around the centre. Exports of anomalib 0.4 do not record
         * their centre crop: for 224 pixels out of 256 it is 0.875.
         */
        public Builder crop(double share) {
            if (!(share > 0 && share <= 1)) {
                throw new IllegalArgumentException("the crop must be above 0 and at most 1, not " + share);
            }
            crop = share;
            return this;
        }

        public Builder preprocessing(Preprocessing.Overrides changes) {
            overrides = changes;
            return this;
        }

        public AnomalyTask build() {
            return new AnomalyTask(this);
        }
    }
}
