package io.millrace.tasks.internal.track;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.track.CameraState;
import io.millrace.engine.track.TrackEvent;
import io.millrace.engine.track.TrackOptions;
import io.millrace.engine.track.TrackUpdate;
import io.millrace.engine.track.Tracker;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tracks the results of any number of cameras in this process, as a job does in its keyed state. */
public final class ResultTracker {
    private final TrackOptions options;
    private final Map<String, CameraState> states = new LinkedHashMap<>();

    public ResultTracker(TrackOptions options) {
        this.options = options;
    }

    public TrackOptions options() {
        return options;
    }

    /** The cameras that have had a frame, in the order of their first. */
    public Set<String> cameras() {
        return states.keySet();
    }

    /**
     * Tracks a result in place, as {@link TrackJson#track} does.
     *
     * @param minScore the score that starts a track
     */
    public TrackUpdate track(String camera, long timestampMs, JsonNode result, double minScore) {
        CameraState state = states.computeIfAbsent(camera, name -> new CameraState());
        return TrackJson.track(new Tracker(options.withMinScore(minScore), camera, state), timestampMs, result);
    }

    /** Ends one camera's tracks. */
    public List<TrackEvent> finish(String camera) {
        return new Tracker(options, camera, states.getOrDefault(camera, new CameraState())).finish();
    }
}
