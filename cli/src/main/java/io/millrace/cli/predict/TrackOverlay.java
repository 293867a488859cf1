package io.millrace.cli.predict;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Point;
import io.millrace.engine.track.Line;
import io.millrace.engine.track.TrackOptions;
import io.millrace.engine.track.Zone;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Draws one camera's track ids and trails, and its lines and zones with their counts, from its results and events. */
final class TrackOverlay {
    private static final long TRAIL_MS = 3000;
    private static final int LINE = 0xffffff;
    private static final int ZONE = 0xffe080;

    /** The length of the arrow that points in, as a part of the picture's longer side. */
    private static final double ARROW = 0.04;

    private record Step(long timestampMs, Point point) {}

    /** Events of one sort: {@code what} is a direction, or the type. */
    private record Count(String name, String what) {}

    private final TrackOptions options;
    private final String camera;
    private final Map<Long, Deque<Step>> trails = new LinkedHashMap<>();
    private final Map<Count, Integer> counts = new HashMap<>();

    TrackOverlay(TrackOptions options, String camera) {
        this.options = options;
        this.camera = camera;
    }

    /** Draws a frame, given the events since the frame before. */
    void draw(Drawing drawing, Box bounds, long timestampMs, JsonNode result, List<? extends JsonNode> events) {
        for (JsonNode event : events) {
            String what =
                    event.path(event.has("direction") ? "direction" : "type").asText();
            counts.merge(new Count(event.path("name").asText(), what), 1, Integer::sum);
        }
        trails.values().forEach(trail -> trail.removeIf(step -> step.timestampMs() < timestampMs - TRAIL_MS));
        trails.values().removeIf(Deque::isEmpty);
        for (JsonNode object : result.findParents("trackId")) {
            JsonNode box = object.path("box");
            Point point = options.anchor()
                    .of(new Box(
                            box.path(0).asDouble(),
                            box.path(1).asDouble(),
                            box.path(2).asDouble(),
                            box.path(3).asDouble()));
            drawTrack(drawing, object.path("trackId").asLong(), new Step(timestampMs, point));
        }
        options.zones(camera).forEach(zone -> drawZone(drawing, zone));
        options.lines(camera).forEach(line -> drawLine(drawing, bounds, line));
    }

    private void drawTrack(Drawing drawing, long id, Step now) {
        Deque<Step> trail = trails.computeIfAbsent(id, unseen -> new ArrayDeque<>());
        trail.add(now);
        int colour = Drawing.colour((int) id);
        polyline(drawing, trail.stream().map(Step::point).toList(), colour);
        text(drawing, now.point(), Long.toString(id), colour);
    }

    private void drawZone(Drawing drawing, Zone zone) {
        List<Point> corners = zone.corners();
        polyline(drawing, corners, ZONE);
        polyline(drawing, List.of(corners.get(corners.size() - 1), corners.get(0)), ZONE);
        int entered = count(zone.name(), "enter");
        text(
                drawing,
                corners.get(0),
                zone.name() + ": " + (entered - count(zone.name(), "exit")) + " now, " + entered + " in all",
                ZONE);
    }

    /** The arrow points in, which is downward from a line that runs from left to right. */
    private void drawLine(Drawing drawing, Box bounds, Line line) {
        Point from = line.from();
        Point to = line.to();
        double scale = ARROW * Math.max(bounds.x2(), bounds.y2()) / Math.hypot(to.x() - from.x(), to.y() - from.y());
        double alongX = (to.x() - from.x()) * scale;
        double alongY = (to.y() - from.y()) * scale;
        Point middle = new Point((from.x() + to.x()) / 2, (from.y() + to.y()) / 2);
        Point tip = new Point(middle.x() - alongY, middle.y() + alongX);
        polyline(drawing, List.of(from, to), LINE);
        polyline(drawing, List.of(middle, tip), LINE);
        polyline(
                drawing,
                List.of(
                        new Point(tip.x() + (alongY + alongX) / 3, tip.y() + (alongY - alongX) / 3),
                        tip,
                        new Point(tip.x() + (alongY - alongX) / 3, tip.y() - (alongY + alongX) / 3)),
                LINE);
        text(
                drawing,
                new Point(from.x(), Math.min(from.y(), bounds.y2())),
                line.name() + ": " + count(line.name(), "in") + " in, " + count(line.name(), "out") + " out",
                LINE);
    }

    private int count(String name, String what) {
        return counts.getOrDefault(new Count(name, what), 0);
    }

    private static void polyline(Drawing drawing, List<Point> points, int rgb) {
        for (int i = 1; i < points.size(); i++) {
            Point from = points.get(i - 1);
            drawing.line(from.x(), from.y(), points.get(i).x(), points.get(i).y(), rgb);
        }
    }

    private static void text(Drawing drawing, Point bottomLeft, String text, int rgb) {
        drawing.box(new Box(bottomLeft.x(), bottomLeft.y(), bottomLeft.x(), bottomLeft.y()), text, rgb);
    }
}
