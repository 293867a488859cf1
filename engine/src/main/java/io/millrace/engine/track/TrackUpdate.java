package io.millrace.engine.track;

import java.util.List;

/**
 * What one frame led to.
 *
 * @param objects the frame's objects in their order, without the weak ones that continue no track
 * @param events in the order in which they were established
 * @param late whether the frame was older than the camera's last, and so was not tracked
 */
public record TrackUpdate(List<TrackedObject> objects, List<TrackEvent> events, boolean late) {}
