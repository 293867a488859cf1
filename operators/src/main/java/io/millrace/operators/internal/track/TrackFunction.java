package io.millrace.operators.internal.track;

import io.millrace.engine.track.CameraState;
import io.millrace.engine.track.TrackEvent;
import io.millrace.engine.track.TrackUpdate;
import org.apache.flink.api.common.functions.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link TrackOperator} needs to know of its records.
 *
 * @param <T> a frame's answer, without its pixels
 * @param <O> a tracked frame, or an event
 */
public interface TrackFunction<T, O> extends Function {
    /** A record's output, and what it did to the tracks: null if it was no frame, and only passes through. */
    record Tracked<O>(O output, @Nullable TrackUpdate update) {}

    String key(T record);

    /** The name of a key's camera, in options and events. */
    default String camera(String key) {
        return key;
    }

    /** Whether objects are counted after tracking, since the model's operator saw them only with their weak boxes. */
    default boolean countsDetections() {
        return false;
    }

    /** Runs a tracker on the camera's state. */
    Tracked<O> track(T record, String camera, CameraState state);

    O event(String key, TrackEvent event);
}
