package io.millrace.engine.track;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Point;
import io.millrace.engine.track.TrackEvent.Direction;

/**
 * Finds the crossings of one line. A track has crossed when it has passed between the line's points, got clear of a
 * dead band, and is still on the far side a moment later. So neither jitter nor one wild box counts.
 */
final class LineRule {
    private static final long HOLD_MS = 150;

    private final String name;
    private final LineSegment line;
    private final long shape;
    private final Box picture;

    LineRule(Line line, Box picture) {
        this.name = line.name();
        this.line = new LineSegment(line.from(), line.to());
        this.picture = picture;
        long hash = 0;
        for (double coordinate : new double[] {
            line.from().x(), line.from().y(), line.to().x(), line.to().y()
        }) {
            hash = (Long.rotateLeft(hash, 29) ^ Double.doubleToLongBits(coordinate)) * 0x9e3779b97f4a7c15L;
        }
        shape = hash;
    }

    /** Follows a track's step, which ends at its last box. */
    void follow(Track track, LineSegment step, double deadBand, EventLog events) {
        LineSide state = track.lines().get(name);
        if (state == null || state.shape != shape) {
            state = new LineSide(shape);
            track.lines().put(name, state);
        }
        double distance = line.side(step.to()) / line.length();
        int side = distance > 0 ? 1 : -1;
        if ((line.side(step.from()) > 0) != (side > 0) && line.meets(step)) {
            state.passes += side;
        }
        boolean clear = Math.abs(distance) >= Math.min(deadBand, (Math.abs(distance) + room(step.to(), side)) / 2);
        if (state.side != -side) {
            state.beyond = null;
            if (clear) {
                state.side = side;
                state.passes = 0;
            }
        } else if (state.beyond == null) {
            state.beyond = clear ? track.last() : null;
        } else if (track.isConfirmed() && track.last().timestampMs() - state.beyond.timestampMs() >= HOLD_MS) {
            settle(track, name, state, events);
        }
    }

    /** Takes the track to have changed sides, if it was last seen beyond the line. */
    static void settle(Track track, String name, LineSide state, EventLog events) {
        if (state.beyond != null) {
            state.side = -state.side;
            if (state.passes * state.side > 0) {
                events.crossed(track, state.beyond, name, state.side > 0 ? Direction.IN : Direction.OUT);
            }
            state.passes = 0;
            state.beyond = null;
        }
    }

    /** How much further from the line a point can get within the picture. The dead band must leave room to clear it. */
    private double room(Point point, int side) {
        if (picture.area() == 0) {
            return Double.POSITIVE_INFINITY;
        }
        double x = -side * line.dy() / line.length();
        double y = side * line.dx() / line.length();
        double across = Math.abs(x) < Math.abs(y) ? y : x;
        double left = Math.abs(x) < Math.abs(y)
                ? (y > 0 ? picture.y2() - point.y() : point.y())
                : (x > 0 ? picture.x2() - point.x() : point.x());
        return left < 0 ? Double.POSITIVE_INFINITY : left / Math.abs(across);
    }
}
