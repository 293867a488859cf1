package io.millrace.engine.task.obb;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Point;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Trackable;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** The size of an upright picture, and what was found in it, best score first. */
public record OrientedDetections(int width, int height, List<OrientedDetection> detections) implements Trackable {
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

    /** Adds each object's labelled rectangle to a drawing of the picture. */
    public Drawing drawOn(Drawing drawing) {
        for (OrientedDetection found : detections) {
            int colour = Drawing.colour(found.classId());
            List<Point> corners = found.corners();
            for (int i = 0; i < corners.size(); i++) {
                Point next = corners.get((i + 1) % corners.size());
                drawing.line(corners.get(i).x(), corners.get(i).y(), next.x(), next.y(), colour);
            }
            Point top = Collections.min(corners, Comparator.comparingDouble(Point::y));
            String label = String.format(Locale.ROOT, "%s %.2f", found.label(), found.score());
            drawing.box(Box.around(top.x(), top.y(), 0, 0), label, colour);
        }
        return drawing;
    }
}
