package io.millrace.engine.track;

import io.millrace.engine.image.Point;

/** The plane geometry of lines and zones. The y axis runs down. */
record LineSegment(Point from, Point to) {
    double length() {
        return Math.sqrt(dx() * dx() + dy() * dy());
    }

    /** Positive below a segment that runs from left to right, and as large as the distance times the length. */
    double side(Point point) {
        return dx() * (point.y() - from.y()) - dy() * (point.x() - from.x());
    }

    double distance(Point point) {
        double x = point.x() - from.x();
        double y = point.y() - from.y();
        double along = Math.max(0, Math.min(1, (x * dx() + y * dy()) / (dx() * dx() + dy() * dy())));
        return new LineSegment(new Point(along * dx(), along * dy()), new Point(x, y)).length();
    }

    /** Whether the two have a point in common. */
    boolean meets(LineSegment other) {
        return straddles(other)
                && other.straddles(this)
                && overlap(from.x(), to.x(), other.from.x(), other.to.x())
                && overlap(from.y(), to.y(), other.from.y(), other.to.y());
    }

    double dx() {
        return to.x() - from.x();
    }

    double dy() {
        return to.y() - from.y();
    }

    private boolean straddles(LineSegment other) {
        return other.side(from) * other.side(to) <= 0;
    }

    private static boolean overlap(double a1, double a2, double b1, double b2) {
        return Math.min(a1, a2) <= Math.max(b1, b2) && Math.min(b1, b2) <= Math.max(a1, a2);
    }
}
