package io.millrace.engine.task.obb;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Point;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detector;
import io.millrace.engine.task.detect.YoloTask;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;

/**
 * Finds objects in a picture, each in an oriented bounding box. It reads Ultralytics' {@code obb} exports from v8 on.
 *
 * <pre>{@code
 * ObbTask task = ObbTask.of(DetectTask.builder().minScore(0.4).build());
 * }</pre>
 */
public final class ObbTask implements PictureTask<OrientedDetections> {
    private static final long serialVersionUID = 1L;

    private final DetectTask detection;

    private ObbTask(DetectTask detection) {
        this.detection = detection;
    }

    /** With the model's own labels and its makers' thresholds. */
    public static ObbTask of() {
        return of(DetectTask.builder().build());
    }

    /** With the thresholds, classes, labels and preprocessing of a detection task. */
    public static ObbTask of(DetectTask settings) {
        return new ObbTask(requireNonNull(settings, "settings"));
    }

    @Override
    public Class<OrientedDetections> answerType() {
        return OrientedDetections.class;
    }

    @Override
    public PictureHandler<OrientedDetections> openForPictures(TaskContext context) {
        Detector detector = detection.open(context, YoloTask.OBB);
        return detector.handler(ObbTask::oriented);
    }

    private static OrientedDetections oriented(Detector.Found found) {
        List<OrientedDetection> objects = new ArrayList<>();
        for (Detector.Instance instance : found.instances()) {
            List<Point> corners = corners(instance.inputBox(), instance.extras().get(0));
            corners.replaceAll(found.placement()::toPicture);
            DoubleSummaryStatistics xs = corners.stream().mapToDouble(Point::x).summaryStatistics();
            DoubleSummaryStatistics ys = corners.stream().mapToDouble(Point::y).summaryStatistics();
            Box box = new Box(xs.getMin(), ys.getMin(), xs.getMax(), ys.getMax());
            Detection object = instance.detection();
            if (box.area() > 0) {
                objects.add(new OrientedDetection(object.label(), object.classId(), object.score(), box, corners));
            }
        }
        return new OrientedDetections(found.width(), found.height(), objects);
    }

    /** The box turned clockwise about its centre, with the corners in Ultralytics' order. */
    private static List<Point> corners(Box box, double radians) {
        double cos = Math.cos(radians);
        double sin = Math.sin(radians);
        List<Point> corners = new ArrayList<>();
        for (int corner = 0; corner < 4; corner++) {
            double along = box.width() / 2 * (corner < 2 ? 1 : -1);
            double across = box.height() / 2 * (corner == 0 || corner == 3 ? 1 : -1);
            corners.add(
                    new Point(box.centreX() + along * cos - across * sin, box.centreY() + along * sin + across * cos));
        }
        return corners;
    }
}
