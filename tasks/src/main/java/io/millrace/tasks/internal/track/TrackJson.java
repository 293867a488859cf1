package io.millrace.tasks.internal.track;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.image.Box;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detections;
import io.millrace.engine.track.TrackEvent;
import io.millrace.engine.track.TrackUpdate;
import io.millrace.engine.track.TrackedObject;
import io.millrace.engine.track.Tracker;
import io.millrace.tasks.internal.ResultJson;
import java.util.List;

/** Reads a result's objects for the tracker, and writes their ids and the events. */
public final class TrackJson {
    private static final String TRACK_ID = "trackId";

    private TrackJson() {}

    /** Whether this is the result of a task that finds objects. */
    public static boolean hasObjects(JsonNode result) {
        return objects(result).isArray();
    }

    /**
     * Tracks a result that has objects, in place: they get their ids, and the weak ones without an id are removed.
     *
     * @throws IllegalArgumentException if an object has no box of four numbers; the tracker is then untouched
     */
    public static TrackUpdate track(Tracker tracker, long timestampMs, JsonNode result) {
        ArrayNode array = (ArrayNode) objects(result);
        List<JsonNode> all = array.valueStream().toList();
        String label = result.has("detections") ? "object" : "face";
        TrackUpdate update = tracker.update(
                timestampMs,
                new Detections(
                        result.path("width").asInt(),
                        result.path("height").asInt(),
                        all.stream().map(object -> detection(object, label)).toList()));
        array.removeAll();
        for (TrackedObject tracked : update.objects()) {
            ObjectNode object = ((ObjectNode) all.get(tracked.index())).without(TRACK_ID);
            array.add(tracked.trackId() == null ? object : object.put(TRACK_ID, tracked.trackId()));
        }
        return update;
    }

    public static ObjectNode event(TrackEvent event) {
        ObjectNode json = ResultJson.object().put("type", event.type().label()).put("camera", event.camera());
        if (event.name() != null) {
            json.put("name", event.name());
        }
        if (event.direction() != null) {
            json.put("direction", event.direction().label());
        }
        json.put("timestamp", event.timestampMs())
                .put(TRACK_ID, event.trackId())
                .put("label", event.label());
        ResultJson.putBox(json, event.box());
        if (event.occupancy() != null) {
            json.put("occupancy", event.occupancy());
        }
        if (event.durationMs() != null) {
            json.put(event.type() == TrackEvent.Type.EXIT ? "dwellMs" : "durationMs", event.durationMs());
        }
        return json;
    }

    private static JsonNode objects(JsonNode result) {
        return result.path(result.has("detections") ? "detections" : "faces");
    }

    private static Detection detection(JsonNode object, String usualLabel) {
        JsonNode box = object.path("box");
        if (!box.isArray() || box.size() != 4 || !box.valueStream().allMatch(JsonNode::isNumber)) {
            throw new IllegalArgumentException("an object has no box of four numbers");
        }
        double[] at = box.valueStream().mapToDouble(JsonNode::asDouble).toArray();
        return new Detection(
                object.path("label").asText(usualLabel),
                object.path("classId").asInt(),
                object.path("score").asDouble(1),
                new Box(at[0], at[1], at[2], at[3]));
    }
}
