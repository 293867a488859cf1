package io.millrace.engine.task.segment;

import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Picture;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detections;
import io.millrace.engine.task.detect.Trackable;
import java.util.List;

/** The size of an upright picture, and what was found in it, best score first. */
public record SegmentedDetections(int width, int height, List<SegmentedDetection> detections) implements Trackable {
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

    /** Adds each object's shaded mask and labelled box to a drawing of the picture. */
    public Drawing drawOn(Drawing drawing) {
        for (SegmentedDetection found : detections) {
            found.polygons().forEach(polygon -> drawing.shade(polygon, Drawing.colour(found.classId()), 0.45));
        }
        return new Detections(width, height, boxes()).drawOn(drawing);
    }
}
