package io.millrace.tasks.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.task.detect.YoloTask;
import io.millrace.engine.task.pose.Keypoint;
import io.millrace.engine.task.pose.PoseTask;
import io.millrace.engine.task.pose.Poses;
import io.millrace.tasks.internal.settings.Settings;

/** Objects with their keypoints. */
record PoseTaskType() implements ObjectTaskType<Poses> {
    @Override
    public YoloTask kind() {
        return YoloTask.POSE;
    }

    @Override
    public PoseTask task(Settings settings) {
        return PoseTask.of(DetectKeys.task(settings));
    }

    @Override
    public void writeShape(Poses answer, int index, ObjectNode detection) {
        ArrayNode keypoints = detection.putArray("keypoints");
        for (Keypoint point : answer.detections().get(index).keypoints()) {
            ResultJson.addPoint(keypoints, point.x(), point.y()).add(ResultJson.score(point.score()));
        }
    }

    @Override
    public Drawing drawOn(Drawing drawing, JsonNode result) {
        return ResultJson.read(result, Poses.class).drawOn(drawing);
    }
}
