package io.millrace.cli.draw;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Point;
import io.millrace.engine.track.Line;
import io.millrace.engine.track.TrackOptions;
import io.millrace.engine.track.Zone;
import io.millrace.tasks.internal.ResultJson;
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
    private final Map<String, Integer> occupancy = new HashMap<>();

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
            if (event.has("occupancy")) {
                occupancy.put(
                        event.path("name").asText(), event.path("occupancy").asInt());
            }
        }
        trails.values().forEach(trail -> trail.removeIf(step -> step.timestampMs() < timestampMs - TRAIL_MS));
        trails.values().removeIf(Deque::isEmpty);
        for (JsonNode object : result.findParents("trackId")) {
            Box box = ResultJson.read(object.path("box"), Box.class);
            drawTrack(
                    drawing,
                    object.path("trackId").asLong(),
                    box,
                    new Step(timestampMs, options.anchor().of(box)));
        }
        options.zones(camera).forEach(zone -> drawZone(drawing, zone));
        options.lines(camera).forEach(line -> drawLine(drawing, bounds, line));
    }

    private void drawTrack(Drawing drawing, long id, Box box, Step now) {
        Deque<Step> trail = trails.computeIfAbsent(id, unseen -> new ArrayDeque<>());
        trail.add(now);
        int colour = Drawing.colour((int) id);
        drawing.polyline(trail.stream().map(Step::point).toList(), colour).caption(box, 0, "#" + id, colour);
    }

    private void drawZone(Drawing drawing, Zone zone) {
        String counted = occupancy.getOrDefault(zone.name(), 0) + " now, " + count(zone.name(), "enter") + " in all";
        drawing.shade(zone.corners(), ZONE, 0.12)
                .polygon(zone.corners(), ZONE)
                .text(zone.corners().get(0), zone.name() + ": " + counted, ZONE);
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
        drawing.polyline(List.of(from, to), LINE);
        drawing.polyline(List.of(middle, tip), LINE);
        drawing.polyline(
                List.of(
                        new Point(tip.x() + (alongY + alongX) / 3, tip.y() + (alongY - alongX) / 3),
                        tip,
                        new Point(tip.x() + (alongY - alongX) / 3, tip.y() - (alongY + alongX) / 3)),
                LINE);
        drawing.text(
                bounds.clamp(from),
                line.name() + ": " + count(line.name(), "in") + " in, " + count(line.name(), "out") + " out",
                LINE);
    }

    private int count(String name, String what) {
        return counts.getOrDefault(new Count(name, what), 0);
    }
}
