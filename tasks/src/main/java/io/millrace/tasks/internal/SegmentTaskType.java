package io.millrace.tasks.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.task.detect.YoloTask;
import io.millrace.engine.task.segment.SegmentTask;
import io.millrace.engine.task.segment.SegmentedDetections;
import io.millrace.tasks.internal.settings.Settings;

/** Objects with their outlines. */
record SegmentTaskType() implements ObjectTaskType<SegmentedDetections> {
    @Override
    public YoloTask kind() {
        return YoloTask.SEGMENT;
    }

    @Override
    public SegmentTask task(Settings settings) {
        return SegmentTask.of(DetectKeys.task(settings));
    }

    @Override
    public void writeShape(SegmentedDetections answer, int index, ObjectNode detection) {
        ArrayNode polygons = detection.putArray("polygons");
        answer.detections()
                .get(index)
                .polygons()
                .forEach(polygon -> ResultJson.addPoints(polygons.addArray(), polygon));
    }

    @Override
    public Drawing drawOn(Drawing drawing, JsonNode result) {
        return ResultJson.read(result, SegmentedDetections.class).drawOn(drawing);
    }
}
