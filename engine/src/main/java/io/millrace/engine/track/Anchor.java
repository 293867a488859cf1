package io.millrace.engine.track;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Point;

/** The point of a box that lines and zones take as the object's position. */
public enum Anchor {
    /** Where a person or a vehicle meets the ground. */
    BOTTOM_CENTRE,
    /** For a camera that looks straight down, and for faces. */
    CENTRE;

    public Point of(Box box) {
        return new Point(box.centreX(), this == CENTRE ? box.centreY() : box.y2());
    }
}
