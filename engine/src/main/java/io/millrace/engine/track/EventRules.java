package io.millrace.engine.track;

import io.millrace.engine.image.Box;
import java.util.List;

/** One camera's lines and zones, which turn its tracks' steps into events. */
final class EventRules {
    /** Half the width of the dead band, as a part of the object's size, since a box's jitter grows with that. */
    private static final double DEAD_BAND = 0.16;

    private static final double MIN_DEAD_BAND_PIXELS = 4;

    private final Anchor anchor;
    private final List<LineRule> lines;
    private final List<ZoneRule> zones;
    private final List<String> lineNames;
    private final List<String> zoneNames;

    EventRules(TrackOptions options, String camera, Box picture) {
        anchor = options.anchor();
        lines = options.lines(camera).stream()
                .map(line -> new LineRule(line, picture))
                .toList();
        zones = options.zones(camera).stream()
                .map(zone -> new ZoneRule(zone, picture))
                .toList();
        lineNames = options.lines(camera).stream().map(Line::name).toList();
        zoneNames = zones.stream().map(ZoneRule::name).toList();
    }

    /** Follows a track from the box that it had before to its last. */
    void follow(Track track, Box before, EventLog events) {
        Box box = track.last().box();
        LineSegment step = new LineSegment(anchor.of(before), anchor.of(box));
        double deadBand =
                Math.max(MIN_DEAD_BAND_PIXELS, DEAD_BAND * track.motion().size());
        for (LineRule line : lines) {
            line.follow(track, step, deadBand, events);
        }
        for (ZoneRule zone : zones) {
            zone.follow(track, anchor, deadBand, events);
        }
    }

    /** Lets go of the lines and zones that the camera had when the track was stored, and no longer has. */
    void dropRemoved(Track track, EventLog events) {
        track.lines().keySet().retainAll(lineNames);
        for (String zone : List.copyOf(track.zones().keySet())) {
            if (!zoneNames.contains(zone)) {
                ZoneRule.leave(track, zone, events);
            }
        }
    }

    /** Reports what a track that ends still owes. */
    static void end(Track track, EventLog events) {
        if (track.isConfirmed()) {
            track.lines().forEach((line, side) -> LineRule.settle(track, line, side, events));
            List.copyOf(track.zones().keySet()).forEach(zone -> ZoneRule.leave(track, zone, events));
            events.ended(track);
        }
    }
}
