package io.millrace.engine.task.pose;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Internal;
import io.millrace.engine.Model;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.task.Crops;
import io.millrace.engine.internal.task.ModelFamily;
import io.millrace.engine.internal.task.RegionHandler;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detections;
import io.millrace.engine.task.detect.YoloTask;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the faces in an encoded picture, and the way that each is turned. The task's model is the pose model. Without
 * a detector the picture is taken as one face.
 *
 * <pre>{@code
 * HeadPoseTask task = HeadPoseTask.builder().detector("version-RFB-320.onnx").build();
 * }</pre>
 */
public final class HeadPoseTask implements PictureTask<Faces> {
    private static final long serialVersionUID = 1L;
    private static final List<HeadPoseFamily> FAMILIES = List.of(new SixDRepNet(), new FsaNet(), new IntelHeadPose());
    private static final int FACES_PER_RUN = 8;

    /** Which of the detected faces get a pose. */
    public enum Select {
        ALL,
        LARGEST
    }

    private final @Nullable String family;
    private final @Nullable String detector;
    private final DetectTask detection;
    private final int maxFaces;
    private final int minFaceSize;
    private final Select select;
    private final @Nullable Double margin;
    private final Preprocessing.Overrides overrides;

    private HeadPoseTask(Builder builder) {
        family = builder.family;
        detector = builder.detector;
        detection = builder.detection.build();
        maxFaces = builder.maxFaces;
        minFaceSize = builder.minFaceSize;
        select = builder.select;
        margin = builder.margin;
        overrides = builder.overrides;
    }

    public static Builder builder() {
        return new Builder();
    }

    /** The family that a model certainly belongs to, if any. */
    public static Optional<String> familyOf(Model model) {
        return ModelFamily.certain(model, FAMILIES).map(HeadPoseFamily::name);
    }

    @Override
    public Class<Faces> answerType() {
        return Faces.class;
    }

    @Override
    public List<String> otherModels() {
        return Stream.ofNullable(detector).toList();
    }

    @Override
    public PictureHandler<Faces> openForPictures(TaskContext context) {
        HeadPoseEstimator estimator = estimator(context);
        if (detector == null) {
            return new PictureHandler<>() {
                @Override
                public Step<Faces> prepare(Picture picture) {
                    return faces(picture, asFace(picture.bounds()), face -> estimator.ofWhole(picture));
                }

                /** The region is the face, and its margin comes from the picture around it. */
                @Override
                public Step<Faces> prepare(Picture picture, Box region) {
                    return faces(picture, asFace(region), face -> estimator.of(picture, region, face.score()));
                }
            };
        }
        RegionHandler<Detections> faces = detection
                .open(context, context.model(detector), "detector-family")
                .handler();
        return (RegionHandler<Faces>) (picture, region) -> faces.prepare(picture, region)
                .then(found ->
                        faces(picture, found.detections(), face -> estimator.of(picture, face.box(), face.score())));
    }

    private static List<Detection> asFace(Box box) {
        return List.of(new Detection("face", 0, 1, box));
    }

    private Step<Faces> faces(Picture picture, List<Detection> found, Function<Detection, Step<Face>> estimate) {
        return Crops.map(selected(found), estimate)
                .then(faces -> new Step.Done<>(new Faces(picture.width(), picture.height(), faces)));
    }

    /**
     * The detector's score that a face must exceed.
     *
     * @hidden
     */
    @Internal
    public double minScore(TaskContext context) {
        return detector == null ? 0 : detection.minScore(context.model(detector), YoloTask.DETECT);
    }

    private HeadPoseEstimator estimator(TaskContext context) {
        Model model = context.model();
        HeadPoseFamily kind = ModelFamily.choose(model, FAMILIES, family, "family");
        Preprocessing preprocessing = kind.preprocessing().forModel(model, overrides);
        if (model.inputs().size() > 1) {
            throw model.refusal("it takes more than a picture: " + model.inputs());
        }
        int facesPerRun = detector == null || select == Select.LARGEST ? 1 : Math.min(maxFaces, FACES_PER_RUN);
        EngineOptions options = context.options();
        Engine engine = context.load(model, options.withBatchSize(Math.max(options.batchSize(), facesPerRun)));
        return new HeadPoseEstimator(engine, kind, preprocessing, Objects.requireNonNullElse(margin, kind.margin()));
    }

    private boolean isLargeEnough(Box face) {
        return Math.min(face.width(), face.height()) >= minFaceSize;
    }

    private List<Detection> selected(List<Detection> found) {
        List<Detection> bestFirst =
                found.stream().filter(face -> isLargeEnough(face.box())).toList();
        return select == Select.ALL
                ? bestFirst.stream().limit(maxFaces).toList()
                : bestFirst.stream()
                        .max(Comparator.comparingDouble(face -> face.box().area()))
                        .stream()
                        .toList();
    }

    /** Each method throws an {@link IllegalArgumentException} for a value that no model could take. */
    public static final class Builder {
        private static final double MAX_MARGIN = 2;

        private final DetectTask.Builder detection = DetectTask.builder();
        private @Nullable String family;
        private @Nullable String detector;
        private @Nullable Double margin;
        private boolean needsDetector;
        private int maxFaces = 100;
        private int minFaceSize = 20;
        private Select select = Select.ALL;
        private Preprocessing.Overrides overrides = Preprocessing.Overrides.NONE;

        private Builder() {}

        /** A name such as {@code fsanet}. It is needed only where the model cannot be recognised. */
        public Builder family(String name) {
            family = ModelFamily.named(name, FAMILIES).name();
            return this;
        }

        /** The face detector's location, in any form that the pose model's may have. */
        public Builder detector(String location) {
            detector = location;
            return this;
        }

        /** A name such as {@code yunet}, where the detector cannot be recognised. */
        public Builder detectorFamily(String name) {
            detection.family(name);
            needsDetector = true;
            return this;
        }

        /** The detector's score, from 0 to 1, that a face must exceed. The default is its family's. */
        public Builder minScore(double score) {
            detection.minScore(score);
            return this;
        }

        /** The most faces of one picture, best score first. The default is 100. */
        public Builder maxFaces(int count) {
            if (count < 1) {
                throw new IllegalArgumentException("the most faces must be at least 1, not " + count);
            }
            maxFaces = count;
            return this;
        }

        /** The pixels that a face's shorter side must have. A smaller face is left out. The default is 20. */
        public Builder minFaceSize(int pixels) {
            if (pixels < 0) {
                throw new IllegalArgumentException("the least face size must be at least 0, not " + pixels);
            }
            minFaceSize = pixels;
            return this;
        }

        public Builder select(Select which) {
            select = which;
            return this;
        }

        /** What is added on each side of a face's box, as a fraction of its size. The default is the family's. */
        public Builder margin(double fraction) {
            if (!(fraction >= 0 && fraction <= MAX_MARGIN)) {
                throw new IllegalArgumentException("the margin must be from 0 to 2, not " + fraction);
            }
            margin = fraction;
            return this;
        }

        /** Changes to how the pose model's input is made. */
        public Builder preprocessing(Preprocessing.Overrides changes) {
            overrides = changes;
            return this;
        }

        public HeadPoseTask build() {
            if (needsDetector && detector == null) {
                throw new IllegalArgumentException("a detector family is set, but no detector");
            }
            return new HeadPoseTask(this);
        }
    }
}
