package io.millrace.tasks.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.task.detect.YoloTask;
import io.millrace.engine.task.obb.ObbTask;
import io.millrace.engine.task.obb.OrientedDetections;
import io.millrace.tasks.internal.settings.Settings;

/** Objects in oriented bounding boxes. */
record ObbTaskType() implements ObjectTaskType<OrientedDetections> {
    @Override
    public YoloTask kind() {
        return YoloTask.OBB;
    }

    @Override
    public ObbTask task(Settings settings) {
        return ObbTask.of(DetectKeys.task(settings));
    }

    @Override
    public void writeShape(OrientedDetections answer, int index, ObjectNode detection) {
        ResultJson.addPoints(
                detection.putArray("corners"), answer.detections().get(index).corners());
    }

    @Override
    public Drawing drawOn(Drawing drawing, JsonNode result) {
        return ResultJson.read(result, OrientedDetections.class).drawOn(drawing);
    }
}
