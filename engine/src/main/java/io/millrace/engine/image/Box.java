package io.millrace.engine.image;

/** A rectangle in pixels, from its top left corner to its bottom right. The origin is the picture's top left corner. */
public record Box(double x1, double y1, double x2, double y2) {
    public static Box around(double centreX, double centreY, double width, double height) {
        return new Box(centreX - width / 2, centreY - height / 2, centreX + width / 2, centreY + height / 2);
    }

    public double width() {
        return x2 - x1;
    }

    public double height() {
        return y2 - y1;
    }

    public double centreX() {
        return (x1 + x2) / 2;
    }

    public double centreY() {
        return (y1 + y2) / 2;
    }

    /** Zero for a box whose corners are the wrong way round. */
    public double area() {
        return Math.max(width(), 0) * Math.max(height(), 0);
    }

    /** The part that lies in the other box too. It has no area where they do not meet. */
    public Box intersection(Box other) {
        return new Box(Math.max(x1, other.x1), Math.max(y1, other.y1), Math.min(x2, other.x2), Math.min(y2, other.y2));
    }

    /** Intersection over union, from 0 to 1. */
    public double iou(Box other) {
        double shared = intersection(other).area();
        return shared > 0 ? shared / (area() + other.area() - shared) : 0;
    }

    /** The box with every coordinate multiplied, as from fractions of a picture to its pixels. */
    public Box scaled(double factorX, double factorY) {
        return new Box(x1 * factorX, y1 * factorY, x2 * factorX, y2 * factorY);
    }

    /** The box moved to the right and down. */
    public Box shifted(double byX, double byY) {
        return new Box(x1 + byX, y1 + byY, x2 + byX, y2 + byY);
    }

    /** The point of this box that is nearest to the given one. */
    public Point clamp(Point point) {
        return new Point(Math.max(x1, Math.min(x2, point.x())), Math.max(y1, Math.min(y2, point.y())));
    }

    /** This box, taken as fractions of a frame, in the frame's own coordinates. */
    public Box within(Box frame) {
        Box part = scaled(frame.width(), frame.height());
        return new Box(frame.x1 + part.x1, frame.y1 + part.y1, frame.x1 + part.x2, frame.y1 + part.y2);
    }
}
