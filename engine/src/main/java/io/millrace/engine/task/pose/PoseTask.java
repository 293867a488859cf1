package io.millrace.engine.task.pose;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Placement;
import io.millrace.engine.image.Point;
import io.millrace.engine.internal.task.Probabilities;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detector;
import io.millrace.engine.task.detect.YoloTask;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/**
 * Finds people or other objects in a picture, each with its keypoints. It reads Ultralytics' {@code pose} exports from v8 on.
 *
 * <pre>{@code
 * PoseTask task = PoseTask.of(DetectTask.builder().minScore(0.4).build());
 * }</pre>
 */
public final class PoseTask implements PictureTask<Poses> {
    private static final long serialVersionUID = 1L;
    private static final double LARGEST_FRACTION = 2;

    private final DetectTask detection;

    private PoseTask(DetectTask detection) {
        this.detection = detection;
    }

    /** With the model's own labels and its makers' thresholds. */
    public static PoseTask of() {
        return of(DetectTask.builder().build());
    }

    /** With the thresholds, classes, labels and preprocessing of a detection task. */
    public static PoseTask of(DetectTask settings) {
        return new PoseTask(requireNonNull(settings, "settings"));
    }

    @Override
    public Class<Poses> answerType() {
        return Poses.class;
    }

    @Override
    public PictureHandler<Poses> openForPictures(TaskContext context) {
        Detector detector = detection.open(context, YoloTask.POSE);
        OptionalInt width = YoloTask.keypointWidth(context.model());
        return detector.handler(found -> poses(found, width));
    }

    private static Poses poses(Detector.Found found, OptionalInt keypointWidth) {
        List<Pose> poses = new ArrayList<>();
        for (Detector.Instance instance : found.instances()) {
            Detection object = instance.detection();
            List<Double> values = instance.extras();
            List<Keypoint> keypoints = keypoints(values, keypointWidth.orElse(values.size() % 3 == 0 ? 3 : 2), found);
            poses.add(new Pose(object.label(), object.classId(), object.score(), object.box(), keypoints));
        }
        return new Poses(found.width(), found.height(), poses);
    }

    /** Some TensorFlow exports give fractions of the input, whatever their boxes are in. */
    private static List<Keypoint> keypoints(List<Double> values, int step, Detector.Found found) {
        Placement input = found.placement();
        boolean fractions = values.stream().allMatch(value -> Math.abs(value) < LARGEST_FRACTION);
        List<Keypoint> keypoints = new ArrayList<>();
        for (int at = 0; at < values.size(); at += step) {
            double x = values.get(at) * (fractions ? input.width() : 1);
            double y = values.get(at + 1) * (fractions ? input.height() : 1);
            if (!Double.isFinite(x + y)) {
                throw new RecordException(FailureKind.INFERENCE, "the model gives a keypoint that is not a number");
            }
            Point point = found.region().clamp(input.toPicture(new Point(x, y)));
            keypoints.add(new Keypoint(point.x(), point.y(), step > 2 ? Probabilities.checked(values.get(at + 2)) : 1));
        }
        return keypoints;
    }
}
