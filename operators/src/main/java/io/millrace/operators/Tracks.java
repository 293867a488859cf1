package io.millrace.operators;

import io.millrace.engine.track.TrackEvent;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * What {@link Tracking} gives. Each camera's frames and events are in order.
 *
 * @param frames one for each answer
 * @param events in Flink's event time each is at the frame that established it, so it is never late for a window; its
 *     own {@code timestampMs} is earlier, by up to the longest gap
 * @param failures the predictions that had failed, and those that name no camera
 */
public record Tracks<T, R>(
        DataStream<TrackedFrame<R>> frames, DataStream<TrackEvent> events, DataStream<Prediction<T, R>> failures) {}
