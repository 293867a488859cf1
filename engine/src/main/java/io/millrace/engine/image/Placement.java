package io.millrace.engine.image;

import io.millrace.engine.Internal;

/**
 * Where a picture's pixels went in a model's input.
 *
 * @param width the input's width
 * @param height the input's height
 * @param source the part of the picture that was taken, in the picture's pixels
 * @param target where it lies, in the input's pixels; the rest is padding
 */
public record Placement(int width, int height, Box source, Box target) {
    private static final int RECTANGLE_STEP = 32;

    static Placement of(Fit fit, Box source, int width, int height) {
        double inside = Math.min(width / source.width(), height / source.height());
        double covering = Math.max(width / source.width(), height / source.height());
        double scale = fit == Fit.SHRINK ? Math.min(inside, 1) : inside;
        int innerWidth = (int) Math.max(1, Math.rint(source.width() * scale));
        int innerHeight = (int) Math.max(1, Math.rint(source.height() * scale));
        return switch (fit) {
            case STRETCH -> centred(source, width, height, width, height);
            case CROP ->
                of(
                        Fit.STRETCH,
                        Box.around(source.centreX(), source.centreY(), width / covering, height / covering),
                        width,
                        height);
            case LETTERBOX -> centred(source, innerWidth, innerHeight, width, height);
            case RECTANGLE -> centred(source, innerWidth, innerHeight, roundUp(innerWidth), roundUp(innerHeight));
            case LETTERBOX_TOP_LEFT ->
                new Placement(
                        width,
                        height,
                        source,
                        new Box(0, 0, Math.max(1, (int) (source.width() * scale)), Math.max(1, (int)
                                (source.height() * scale))));
            case SHRINK -> centred(source, innerWidth, innerHeight, innerWidth, innerHeight);
            case SHORTEST_EDGE -> byShortestEdge(source, Math.min(width, height), Math.max(width, height));
        };
    }

    /** As Transformers rounds: the shorter side to the nearest pixel, and the longer one down. */
    private static Placement byShortestEdge(Box source, int shortestEdge, int longestEdge) {
        double shorter = Math.min(source.width(), source.height());
        double longer = Math.max(source.width(), source.height());
        double exact = Math.min(shortestEdge, longestEdge * shorter / longer);
        int across = (int) Math.max(1, Math.rint(exact));
        int along = (int) Math.max(1, exact * longer / shorter);
        return source.width() < source.height()
                ? of(Fit.STRETCH, source, across, along)
                : of(Fit.STRETCH, source, along, across);
    }

    /** A box in the input's pixels, in those of the picture. It may reach past the picture's edges. */
    public Box toPicture(Box box) {
        double scaleX = source.width() / target.width();
        double scaleY = source.height() / target.height();
        return new Box(
                source.x1() + (box.x1() - target.x1()) * scaleX,
                source.y1() + (box.y1() - target.y1()) * scaleY,
                source.x1() + (box.x2() - target.x1()) * scaleX,
                source.y1() + (box.y2() - target.y1()) * scaleY);
    }

    /** A point in the input's pixels, in those of the picture. */
    public Point toPicture(Point point) {
        Box box = toPicture(new Box(point.x(), point.y(), point.x(), point.y()));
        return new Point(box.x1(), box.y1());
    }

    /**
     * A box in the picture's pixels, in those of the input.
     *
     * @hidden
     */
    @Internal
    public Box toInput(Box box) {
        return new Placement(width, height, /* source= */ target, /* target= */ source).toPicture(box);
    }

    /**
     * A part of the input, in whole pixels, as an input of its own.
     *
     * @hidden
     */
    @Internal
    public Placement window(Box part) {
        return new Placement((int) part.width(), (int) part.height(), source, target.shifted(-part.x1(), -part.y1()));
    }

    private static Placement centred(Box source, int innerWidth, int innerHeight, int width, int height) {
        int left = (width - innerWidth) / 2;
        int top = (height - innerHeight) / 2;
        return new Placement(width, height, source, new Box(left, top, left + innerWidth, top + innerHeight));
    }

    private static int roundUp(int length) {
        return length + Math.floorMod(-length, RECTANGLE_STEP);
    }
}
