package io.millrace.engine.track;

import io.millrace.engine.track.TrackEvent.Direction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects the events of one frame, and keeps count of who is in each zone. */
final class EventLog {
    private final String camera;
    private final Map<String, Integer> occupancy = new HashMap<>();
    private final List<TrackEvent> events = new ArrayList<>();

    EventLog(String camera, List<Track> tracks) {
        this.camera = camera;
        for (Track track : tracks) {
            track.zones().forEach((zone, visit) -> occupancy.merge(zone, visit.entered ? 1 : 0, Integer::sum));
        }
    }

    List<TrackEvent> events() {
        return events;
    }

    void crossed(Track track, Sighting at, String line, Direction direction) {
        add(TrackEvent.Type.LINE, track, at, line, direction, null, null);
    }

    void entered(Track track, Sighting at, String zone) {
        add(TrackEvent.Type.ENTER, track, at, zone, null, occupancy.merge(zone, 1, Integer::sum), null);
    }

    void exited(Track track, Sighting at, String zone, Sighting arrival) {
        long dwellMs = at.timestampMs() - arrival.timestampMs();
        add(TrackEvent.Type.EXIT, track, at, zone, null, occupancy.merge(zone, -1, Integer::sum), dwellMs);
    }

    void ended(Track track) {
        add(
                TrackEvent.Type.END,
                track,
                track.last(),
                null,
                null,
                null,
                track.last().timestampMs() - track.firstMs());
    }

    private void add(
            TrackEvent.Type type,
            Track track,
            Sighting at,
            @Nullable String name,
            @Nullable Direction direction,
            @Nullable Integer inZone,
            @Nullable Long durationMs) {
        String label = track.labels().winner();
        events.add(new TrackEvent(
                type, camera, at.timestampMs(), track.id(), label, at.box(), name, direction, inZone, durationMs));
    }
}
