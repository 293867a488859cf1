package io.millrace.engine.track;

import io.millrace.engine.image.Point;
import java.io.Serializable;

/**
 * A line whose crossings are counted, between its two points. {@code in} is downward across a line that is drawn from
 * left to right, and turns with the line.
 */
public record Line(String name, Point from, Point to) implements Serializable {
    /** Throws an {@link IllegalArgumentException} unless there are two different points. */
    public Line {
        double length = new LineSegment(from, to).length();
        if (!(length > 0 && Double.isFinite(length))) {
            throw new IllegalArgumentException("a line needs two different points");
        }
    }

    public static Line of(String name, double x1, double y1, double x2, double y2) {
        return new Line(name, new Point(x1, y1), new Point(x2, y2));
    }
}
