package io.millrace.engine.task.segment;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.image.Point;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detector;
import io.millrace.engine.task.detect.YoloTask;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds objects in a picture, each with the outline of its mask. It reads Ultralytics' {@code segment} exports from v8 on.
 *
 * <pre>{@code
 * SegmentTask task = SegmentTask.of(DetectTask.builder().minScore(0.4).build());
 * }</pre>
 */
public final class SegmentTask implements PictureTask<SegmentedDetections> {
    private static final long serialVersionUID = 1L;

    private final DetectTask detection;

    private SegmentTask(DetectTask detection) {
        this.detection = detection;
    }

    /** With the model's own labels and its makers' thresholds. */
    public static SegmentTask of() {
        return of(DetectTask.builder().build());
    }

    /** With the thresholds, classes, labels and preprocessing of a detection task. */
    public static SegmentTask of(DetectTask settings) {
        return new SegmentTask(requireNonNull(settings, "settings"));
    }

    @Override
    public Class<SegmentedDetections> answerType() {
        return SegmentedDetections.class;
    }

    @Override
    public PictureHandler<SegmentedDetections> openForPictures(TaskContext context) {
        Detector detector = detection.open(context, YoloTask.SEGMENT);
        String output = YoloTask.prototypes(context.model()).orElseThrow().name();
        boolean channelsLast = YoloTask.isChannelsLast(context.model());
        return detector.handler(found ->
                segments(found, new Prototypes(requireNonNull(found.outputs().get(output)), channelsLast)));
    }

    /** As in Ultralytics, an object whose mask is empty is dropped. */
    private static SegmentedDetections segments(Detector.Found found, Prototypes prototypes) {
        List<SegmentedDetection> segments = new ArrayList<>();
        for (Detector.Instance instance : found.instances()) {
            List<List<Point>> polygons =
                    Contours.of(prototypes.mask(instance.extras(), instance.inputBox(), found.placement()));
            polygons.forEach(polygon -> polygon.replaceAll(
                    point -> found.region().clamp(found.placement().toPicture(point))));
            Detection object = instance.detection();
            if (!polygons.isEmpty()) {
                segments.add(new SegmentedDetection(
                        object.label(), object.classId(), object.score(), object.box(), polygons));
            }
        }
        return new SegmentedDetections(found.width(), found.height(), segments);
    }
}
