package io.millrace.engine.task.classify;

import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Picture;
import java.util.List;
import java.util.Locale;

/** The size of an upright picture, and its most likely classes, best first. */
public record Classifications(int width, int height, List<Classification> classes) {
    /** The picture with the classes listed in its bottom left corner. */
    public Drawing draw(Picture picture) {
        Drawing drawing = new Drawing(picture);
        for (int i = 0; i < classes.size(); i++) {
            Classification found = classes.get(i);
            String text = String.format(Locale.ROOT, "%.2f %s", found.score(), found.label());
            drawing.caption(picture.bounds(), classes.size() - 1 - i, text, Drawing.colour(found.classId()));
        }
        return drawing;
    }
}
