package io.millrace.engine.track;

import io.millrace.engine.image.Box;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detections;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** A camera of 1000 by 600 pixels that shows a tracker five frames a second, and keeps its events. */
final class Camera {
    final List<TrackEvent> events = new ArrayList<>();
    long nowMs;
    long periodMs = 200;
    int width = 1000;
    private CameraState state = new CameraState();
    private TrackOptions options;

    Camera(TrackOptions.Builder options) {
        this.options = options.build();
    }

    /** A person of 40 by 100 pixels, by the feet. */
    static Detection person(double x, double y) {
        return person(x, y, 0.9);
    }

    static Detection person(double x, double y, double score) {
        return new Detection("person", 0, score, new Box(x - 20, y - 100, x + 20, y));
    }

    TrackUpdate show(Detection... found) {
        TrackUpdate update = showAt(nowMs, found);
        nowMs += periodMs;
        return update;
    }

    TrackUpdate showAt(long timestampMs, Detection... found) {
        TrackUpdate update = tracker().update(timestampMs, new Detections(width, 600, List.of(found)));
        events.addAll(update.events());
        return update;
    }

    List<Long> ids(Detection... found) {
        return show(found).objects().stream().map(TrackedObject::trackId).toList();
    }

    void showNothing(int frames) {
        for (int i = 0; i < frames; i++) {
            show();
        }
    }

    /** One person walks along y, from one x to the other, 10 pixels a frame. */
    void walk(int fromX, int toX, int y) {
        int step = toX > fromX ? 10 : -10;
        for (int x = fromX; x != toX + step; x += step) {
            show(person(x, y));
        }
    }

    /** Ends the tracks, and gives all events so far as text. */
    List<String> finish() {
        events.addAll(tracker().finish());
        return events.stream()
                .map(event -> (event.direction() != null
                                ? event.direction().label()
                                : event.type().label()) + " " + event.trackId())
                .toList();
    }

    /** Goes on from the stored form of the state. */
    void restart(TrackOptions.Builder changed) {
        options = changed.build();
        try {
            state = CameraState.read(new DataInputStream(new ByteArrayInputStream(stored())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    byte[] stored() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            state.write(new DataOutputStream(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private Tracker tracker() {
        return new Tracker(options, "door", state);
    }
}
