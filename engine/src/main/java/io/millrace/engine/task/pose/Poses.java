package io.millrace.engine.task.pose;

import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Point;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detections;
import io.millrace.engine.task.detect.Trackable;
import java.util.List;

/** The size of an upright picture, and what was found in it, best score first. */
public record Poses(int width, int height, List<Pose> detections) implements Trackable {
    private static final double VISIBLE = 0.5;
    private static final int COCO_KEYPOINTS = 17;

    /** From the nose to the eyes and ears, then the trunk, the arms and the legs. */
    private static final int[][] COCO_LIMBS = {
        {0, 1}, {0, 2}, {1, 3}, {2, 4}, {5, 6}, {5, 11}, {6, 12}, {11, 12},
        {5, 7}, {7, 9}, {6, 8}, {8, 10}, {11, 13}, {13, 15}, {12, 14}, {14, 16}
    };

    @Override
    public List<Detection> boxes() {
        return detections.stream()
                .map(found -> new Detection(found.label(), found.classId(), found.score(), found.box()))
                .toList();
    }

    /** The picture with the objects drawn on it. */
    public Drawing draw(Picture picture) {
        return drawOn(new Drawing(picture));
    }

    /** Adds each object's box and visible keypoints to a drawing of the picture, and limbs for COCO's 17. */
    public Drawing drawOn(Drawing drawing) {
        for (Pose found : detections) {
            List<Keypoint> points = found.keypoints();
            for (int i = 0; i < COCO_LIMBS.length && points.size() == COCO_KEYPOINTS; i++) {
                Keypoint from = points.get(COCO_LIMBS[i][0]);
                Keypoint to = points.get(COCO_LIMBS[i][1]);
                if (Math.min(from.score(), to.score()) >= VISIBLE) {
                    drawing.line(from.x(), from.y(), to.x(), to.y(), Drawing.colour(2));
                }
            }
            points.stream()
                    .filter(point -> point.score() >= VISIBLE)
                    .forEach(point -> drawing.dot(new Point(point.x(), point.y()), Drawing.colour(3)));
        }
        return new Detections(width, height, boxes()).drawOn(drawing);
    }
}
