package io.millrace.engine.task.segment;

import io.millrace.engine.image.Point;
import java.awt.geom.Line2D;
import java.awt.geom.Path2D;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Traces a mask into polygons through the middles of its border pixels' edges, as marching squares does. */
final class Contours {
    /** A mask of noise would otherwise give thousands of specks. */
    private static final int MAX_RINGS = 32;

    /** Smaller holes, as a share of the mask, are filled. */
    private static final double MIN_HOLE_SHARE = 0.005;

    /** Simplification may move an outline by this share of the mask's side, and at most by the pixels below. */
    private static final double TOLERANCE_SHARE = 0.01;

    private static final double MAX_TOLERANCE_PIXELS = 1;

    /** Down, right, up and left: each is a left turn from the one before. */
    private static final int[] STEP_X = {0, 1, 0, -1};

    private static final int[] STEP_Y = {1, 0, -1, 0};

    /** A closed contour. Its area is negative for a hole. */
    private record Ring(List<Point> points, double area) {}

    private Contours() {}

    /** The polygons in the pixels of the model's input, largest first. The lists can be changed. */
    static List<List<Point>> of(Mask mask) {
        int area = mask.pixels().cardinality();
        double tolerance = Math.min(MAX_TOLERANCE_PIXELS, TOLERANCE_SHARE * Math.sqrt(area));
        List<Ring> rings = rings(mask).stream()
                .filter(ring -> ring.area() > 0 || -ring.area() >= MIN_HOLE_SHARE * area)
                .sorted(Comparator.comparingDouble(ring -> -Math.abs(ring.area())))
                .limit(MAX_RINGS)
                .toList();
        List<List<Point>> polygons = new ArrayList<>();
        List<Path2D> outlines = new ArrayList<>();
        for (Ring ring : rings) {
            List<Point> points = simplified(ring.points(), tolerance);
            if (ring.area() > 0) {
                polygons.add(points);
                outlines.add(path(ring.points()));
            } else {
                // The smallest outline around a hole is its own, and it came earlier since it is larger.
                IntStream.range(0, outlines.size())
                        .filter(i -> outlines.get(i)
                                .contains(points.get(0).x(), points.get(0).y()))
                        .max()
                        .ifPresent(i -> join(polygons.get(i), points));
            }
        }
        return polygons;
    }

    /** Every ring has an edge with the object on its right side in the picture, where a scan of the rows meets it. */
    private static List<Ring> rings(Mask mask) {
        List<Ring> rings = new ArrayList<>();
        BitSet traced = new BitSet();
        for (int at = mask.pixels().nextSetBit(0); at >= 0; at = mask.pixels().nextSetBit(at + 1)) {
            int x = at % mask.width();
            int y = at / mask.width();
            if (!mask.get(x - 1, y) && !traced.get(at)) {
                rings.add(trace(mask, x, y, traced));
            }
        }
        return rings;
    }

    /** Walks from corner to corner with the object on the walker's left, starting down a pixel's left edge. */
    private static Ring trace(Mask mask, int startX, int startY, BitSet traced) {
        List<Point> points = new ArrayList<>();
        long area = 0;
        int x = startX;
        int y = startY;
        int heading = 0;
        do {
            if (heading == 0) {
                traced.set(y * mask.width() + x);
            }
            points.add(new Point(mask.left() + x + STEP_X[heading] / 2.0, mask.top() + y + STEP_Y[heading] / 2.0));
            area -= (long) x * STEP_Y[heading];
            x += STEP_X[heading];
            y += STEP_Y[heading];
            int right = (heading + 3) % 4;
            int left = (heading + 1) % 4;
            heading = isAhead(mask, x, y, heading, right) ? right : isAhead(mask, x, y, heading, left) ? heading : left;
        } while (x != startX || y != startY || heading != 0);
        return new Ring(points, (double) area);
    }

    /** Whether the object has the pixel that lies ahead of a corner, on one side. */
    private static boolean isAhead(Mask mask, int x, int y, int heading, int side) {
        return mask.get(x + (STEP_X[heading] + STEP_X[side] - 1) / 2, y + (STEP_Y[heading] + STEP_Y[side] - 1) / 2);
    }

    /** Douglas and Peucker's simplification. A ring that it would collapse stays as it is. */
    private static List<Point> simplified(List<Point> ring, double tolerance) {
        BitSet kept = new BitSet();
        kept.set(0);
        for (int from = 0, to = ring.size(); from < ring.size(); ) {
            Point start = ring.get(from);
            Point end = ring.get(to % ring.size());
            int farthest = -1;
            double worst = tolerance * tolerance;
            for (int i = from + 1; i < to; i++) {
                double distance = Line2D.ptSegDistSq(
                        start.x(),
                        start.y(),
                        end.x(),
                        end.y(),
                        ring.get(i).x(),
                        ring.get(i).y());
                if (distance > worst) {
                    worst = distance;
                    farthest = i;
                }
            }
            if (farthest >= 0) {
                kept.set(farthest);
                to = farthest;
            } else {
                from = to;
                int next = kept.nextSetBit(from + 1);
                to = next < 0 ? ring.size() : next;
            }
        }
        return kept.cardinality() < 3
                ? ring
                : kept.stream().mapToObj(ring::get).collect(Collectors.toCollection(ArrayList::new));
    }

    /** Adds a hole to a polygon, by a cut there and back between their nearest points. */
    private static void join(List<Point> polygon, List<Point> hole) {
        int outer = 0;
        int inner = 0;
        for (int i = 0; i < polygon.size(); i++) {
            for (int j = 0; j < hole.size(); j++) {
                if (squaredDistance(polygon.get(i), hole.get(j))
                        < squaredDistance(polygon.get(outer), hole.get(inner))) {
                    outer = i;
                    inner = j;
                }
            }
        }
        List<Point> detour = new ArrayList<>(hole.subList(inner, hole.size()));
        detour.addAll(hole.subList(0, inner + 1));
        detour.add(polygon.get(outer));
        polygon.addAll(outer + 1, detour);
    }

    private static double squaredDistance(Point a, Point b) {
        return (a.x() - b.x()) * (a.x() - b.x()) + (a.y() - b.y()) * (a.y() - b.y());
    }

    private static Path2D path(List<Point> points) {
        Path2D path = new Path2D.Double();
        path.moveTo(points.get(0).x(), points.get(0).y());
        points.forEach(point -> path.lineTo(point.x(), point.y()));
        return path;
    }
}
