package io.millrace.engine.task.pose;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Picture;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Trackable;
import java.util.List;

/** The size of an upright picture, and the faces in it, best score first. */
public record Faces(int width, int height, List<Face> faces) implements Trackable {
    private static final int[] AXIS_COLOURS = {0xff3030, 0x30e030, 0x3070ff};

    /** Each face's box and score, with the label {@code face}. */
    @Override
    public List<Detection> boxes() {
        return faces.stream()
                .map(face -> new Detection("face", 0, face.score(), face.box()))
                .toList();
    }

    /** The picture with a box and three axes on each face: red to its side, green down and blue straight ahead. */
    public Drawing draw(Picture picture) {
        return drawOn(new Drawing(picture));
    }

    /** Adds the same to a drawing of the picture. */
    public Drawing drawOn(Drawing drawing) {
        for (Face face : faces) {
            Box box = face.box();
            String label =
                    "y" + Math.round(face.yaw()) + " p" + Math.round(face.pitch()) + " r" + Math.round(face.roll());
            drawing.box(box, label, Drawing.colour(3));
            Rotation rotation = Rotation.of(new Angles(face.yaw(), face.pitch(), face.roll()));
            double length = Math.min(box.width(), box.height()) * 0.6;
            for (int axis = 0; axis < 3; axis++) {
                // The rows are the head's axes with y upwards, and the picture's y runs down.
                double signed = axis == 1 ? -length : length;
                double x = box.centreX() + signed * rotation.get(axis, 0);
                double y = box.centreY() - signed * rotation.get(axis, 1);
                drawing.line(box.centreX(), box.centreY(), x, y, AXIS_COLOURS[axis]);
            }
        }
        return drawing;
    }
}
