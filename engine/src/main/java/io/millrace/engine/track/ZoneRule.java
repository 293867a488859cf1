package io.millrace.engine.track;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Point;
import java.util.List;

/**
 * Finds the visits to one zone. As at a line, a track must get clear of a dead band along the edge, and stay on that
 * side for a moment.
 */
final class ZoneRule {
    private static final long ENTER_HOLD_MS = 150;
    private static final long EXIT_HOLD_MS = 500;

    /** A track that is only this part of the dead band past the edge must stay there for longer than jitter does. */
    private static final double SHALLOW = 0.4;

    private static final long SHALLOW_HOLD_MS = 1000;

    /** An edge within this part of the picture's size from its border runs along the border. */
    private static final double BORDER = 0.01;

    private final String name;
    private final List<LineSegment> edges;
    private final List<LineSegment> crossable;
    private final double maxDeadBand;
    /** The picture without its border; empty if its size is not known. */
    private final Box inner;

    ZoneRule(Zone zone, Box picture) {
        name = zone.name();
        edges = Zone.edges(zone.corners());
        inner = new Box(BORDER, BORDER, 1 - BORDER, 1 - BORDER).within(picture);
        // A box that the picture cuts off stands on the border, and could never get clear of an edge there.
        crossable = edges.stream().filter(edge -> !runsAlongBorder(edge, inner)).toList();
        // A narrow zone must keep a middle that is clear of both its sides.
        double perimeter = 0;
        for (LineSegment edge : edges) {
            perimeter += edge.length();
        }
        maxDeadBand = Zone.area(edges) / perimeter / 2;
    }

    String name() {
        return name;
    }

    /** Follows a track to its last box. */
    void follow(Track track, Anchor anchor, double deadBand, EventLog events) {
        ZoneVisit visit = track.zones().get(name);
        Sighting now = track.last();
        double depth = depth(anchor.of(now.box()), deadBand);
        if (visit == null) {
            if (depth >= SHALLOW) {
                track.zones().put(name, new ZoneVisit(now));
            }
        } else if (!visit.entered) {
            double deepest = Math.max(depth, depth(anchor.of(visit.arrival.box()), deadBand));
            long stayMs = now.timestampMs() - visit.arrival.timestampMs();
            if (depth < SHALLOW) {
                track.zones().remove(name);
            } else if (track.isConfirmed() && stayMs >= (deepest >= 1 ? ENTER_HOLD_MS : SHALLOW_HOLD_MS)) {
                visit.entered = true;
                events.entered(track, visit.arrival, name);
            }
        } else if (depth > -SHALLOW) {
            visit.departure = null;
        } else if (visit.departure == null) {
            visit.departure = now;
        } else if (now.timestampMs() - visit.departure.timestampMs()
                >= (depth <= -1 ? EXIT_HOLD_MS : SHALLOW_HOLD_MS)) {
            leave(track, name, events);
        }
    }

    /** Ends a visit, with an exit if it had an enter. */
    static void leave(Track track, String name, EventLog events) {
        ZoneVisit visit = track.zones().remove(name);
        if (visit != null && visit.entered) {
            events.exited(track, visit.departure == null ? track.last() : visit.departure, name, visit.arrival);
        }
    }

    /** How far inside a point is, in dead bands; negative outside. */
    private double depth(Point point, double deadBand) {
        return contains(point) || contains(offBorder(point))
                ? distance(crossable, point) / Math.min(deadBand, maxDeadBand)
                : -distance(edges, point) / deadBand;
    }

    /** A zone that is drawn nearly to the border holds the points between it and the border too. */
    private Point offBorder(Point point) {
        return inner.area() > 0
                ? new Point(
                        Math.max(inner.x1(), Math.min(point.x(), inner.x2())),
                        Math.max(inner.y1(), Math.min(point.y(), inner.y2())))
                : point;
    }

    /** By the even-odd rule. A point on an edge is inside. */
    private boolean contains(Point point) {
        boolean inside = false;
        for (LineSegment edge : edges) {
            double side = edge.side(point);
            if (side == 0 && edge.meets(new LineSegment(point, point))) {
                return true;
            }
            if ((edge.from().y() > point.y()) != (edge.to().y() > point.y()) && (side > 0) == (edge.dy() > 0)) {
                inside = !inside;
            }
        }
        return inside;
    }

    private static double distance(List<LineSegment> edges, Point point) {
        double least = Double.POSITIVE_INFINITY;
        for (LineSegment edge : edges) {
            least = Math.min(least, edge.distance(point));
        }
        return least;
    }

    private static boolean runsAlongBorder(LineSegment edge, Box inner) {
        return inner.area() > 0
                && (Math.max(edge.from().x(), edge.to().x()) <= inner.x1()
                        || Math.min(edge.from().x(), edge.to().x()) >= inner.x2()
                        || Math.max(edge.from().y(), edge.to().y()) <= inner.y1()
                        || Math.min(edge.from().y(), edge.to().y()) >= inner.y2());
    }
}
