package io.millrace.cli.track;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.console.Terminal;
import io.millrace.engine.track.Line;
import io.millrace.engine.track.TrackEvent;
import io.millrace.engine.track.TrackOptions;
import io.millrace.engine.track.TrackUpdate;
import io.millrace.engine.track.Zone;
import io.millrace.tasks.internal.track.ResultTracker;
import io.millrace.tasks.internal.track.TrackJson;
import java.io.Closeable;
import java.io.IOException;
import java.io.Writer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tracks a command's results, and writes their events. Closing it ends all tracks, and prints the totals. */
public final class TrackRun implements Closeable {
    private final ResultTracker tracker;
    private final Writer events;
    private final Map<Count, Long> counts = new HashMap<>();
    private long lateFrames;

    /** Events of one sort: {@code what} is a direction, or the type. */
    private record Count(String camera, String name, String what) {}

    TrackRun(TrackOptions options, Writer events) {
        this.tracker = new ResultTracker(options);
        this.events = events;
    }

    public TrackOptions options() {
        return tracker.options();
    }

    /**
     * Gives a result's objects their ids, in place, and returns the frame's events.
     *
     * @param minScore the score that starts a track
     */
    public List<TrackEvent> track(String camera, long timestampMs, JsonNode result, double minScore)
            throws IOException {
        TrackUpdate update = tracker.track(camera, timestampMs, result, minScore);
        lateFrames += update.late() ? 1 : 0;
        return write(update.events());
    }

    /** Ends one camera's tracks, as at the end of its recording. */
    public List<TrackEvent> finish(String camera) throws IOException {
        return write(tracker.finish(camera));
    }

    @Override
    public void close() throws IOException {
        try (events) {
            for (String camera : tracker.cameras()) {
                finish(camera);
            }
        }
        tracker.cameras().forEach(this::noteTotals);
        if (lateFrames > 0) {
            Terminal.note(lateFrames + " frames were older than their camera's last, and were not tracked");
        }
        Set<String> seen = tracker.cameras();
        for (String camera : options().cameras()) {
            if (!seen.isEmpty() && !seen.contains(camera)) {
                Terminal.note("cameras." + camera + " had no frame; the first camera here is called "
                        + seen.iterator().next());
            }
        }
    }

    private List<TrackEvent> write(List<TrackEvent> found) throws IOException {
        for (TrackEvent event : found) {
            events.write(TrackJson.event(event) + "\n");
            if (event.name() != null) {
                String what = event.direction() == null
                        ? event.type().label()
                        : event.direction().label();
                counts.merge(new Count(event.camera(), event.name(), what), 1L, Long::sum);
            }
        }
        events.flush();
        return found;
    }

    private void noteTotals(String camera) {
        for (Line line : options().lines(camera)) {
            Terminal.note(camera + ", line " + line.name() + ": " + count(camera, line.name(), "in") + " in, "
                    + count(camera, line.name(), "out") + " out");
        }
        for (Zone zone : options().zones(camera)) {
            Terminal.note(camera + ", zone " + zone.name() + ": " + count(camera, zone.name(), "enter") + " entered");
        }
    }

    private long count(String camera, String name, String what) {
        return counts.getOrDefault(new Count(camera, name, what), 0L);
    }
}
