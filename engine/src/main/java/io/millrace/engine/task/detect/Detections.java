package io.millrace.engine.task.detect;

import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Picture;
import java.util.List;
import java.util.Locale;

/** The size of an upright picture, and what was found in it, best score first. */
public record Detections(int width, int height, List<Detection> detections) implements Trackable {
    @Override
    public List<Detection> boxes() {
        return detections;
    }

    /** The picture with a labelled box around each object. */
    public Drawing draw(Picture picture) {
        return drawOn(new Drawing(picture));
    }

    /** Adds a labelled box around each object to a drawing of the picture. */
    public Drawing drawOn(Drawing drawing) {
        for (int i = detections.size() - 1; i >= 0; i--) {
            Detection found = detections.get(i);
            String label = String.format(Locale.ROOT, "%s %.2f", found.label(), found.score());
            drawing.box(found.box(), label, Drawing.colour(found.classId()));
        }
        return drawing;
    }
}
