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
        for (int i = detections.size() - 1; i >= 0; i--) {
            OrientedDetection found = detections.get(i);
            int colour = Drawing.colour(found.classId());
            Point top = Collections.min(found.corners(), Comparator.comparingDouble(Point::y));
            Box around = Box.around(
                    top.x(),
                    top.y() + found.box().height() / 2,
                    found.box().width(),
                    found.box().height());
            drawing.polygon(found.corners(), colour)
                    .label(around, String.format(Locale.ROOT, "%s %.2f", found.label(), found.score()), colour);
        }
        return drawing;
    }
}
