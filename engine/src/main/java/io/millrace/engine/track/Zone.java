package io.millrace.engine.track;

import io.millrace.engine.image.Point;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A polygon that objects enter and exit. The corners may run either way round, and the first may be repeated last. */
public record Zone(String name, List<Point> corners) implements Serializable {
    private static final int MAX_CORNERS = 1000;

    /** Throws an {@link IllegalArgumentException} unless the corners outline one area. */
    public Zone {
        corners = withoutRepeats(corners);
        if (corners.size() < 3 || corners.size() > MAX_CORNERS) {
            throw new IllegalArgumentException(
                    "a zone needs from 3 to " + MAX_CORNERS + " different corners, not " + corners.size());
        }
        List<LineSegment> edges = edges(corners);
        for (int i = 0; i < edges.size(); i++) {
            for (int j = i + 2; j < edges.size() - (i == 0 ? 1 : 0); j++) {
                if (edges.get(i).meets(edges.get(j))) {
                    throw new IllegalArgumentException(
                            "the zone crosses itself; list its corners in the order of a walk around it");
                }
            }
        }
        double area = area(edges);
        if (!(area > 0 && Double.isFinite(area))) {
            throw new IllegalArgumentException("the zone has no area");
        }
    }

    /** From the corners' coordinates: x, y, x, y and so on. */
    public static Zone of(String name, double... coordinates) {
        if (coordinates.length % 2 != 0) {
            throw new IllegalArgumentException("each corner needs an x and a y");
        }
        return new Zone(
                name,
                IntStream.range(0, coordinates.length / 2)
                        .mapToObj(i -> new Point(coordinates[2 * i], coordinates[2 * i + 1]))
                        .toList());
    }

    static List<LineSegment> edges(List<Point> corners) {
        return IntStream.range(0, corners.size())
                .mapToObj(i -> new LineSegment(corners.get(i), corners.get((i + 1) % corners.size())))
                .toList();
    }

    static double area(List<LineSegment> edges) {
        double twice = 0;
        for (LineSegment edge : edges) {
            twice += edge.side(edges.get(0).from());
        }
        return Math.abs(twice) / 2;
    }

    private static List<Point> withoutRepeats(List<Point> corners) {
        List<Point> kept = new ArrayList<>();
        for (LineSegment edge : edges(corners)) {
            if (edge.length() != 0) {
                kept.add(edge.from());
            }
        }
        return List.copyOf(kept);
    }
}
