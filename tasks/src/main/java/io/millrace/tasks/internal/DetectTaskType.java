package io.millrace.tasks.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.Model;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.internal.demo.HubModels;
import io.millrace.engine.internal.source.ModelLocation;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.detect.Detections;
import io.millrace.engine.task.detect.YoloTask;
import io.millrace.tasks.internal.settings.Settings;
import java.util.List;
import java.util.Optional;

/** Objects in pictures. */
record DetectTaskType() implements ObjectTaskType<Detections> {
    @Override
    public YoloTask kind() {
        return YoloTask.DETECT;
    }

    @Override
    public DetectTask task(Settings settings) {
        return DetectKeys.task(settings);
    }

    @Override
    public void writeShape(Detections answer, int index, ObjectNode detection) {}

    @Override
    public Drawing drawOn(Drawing drawing, JsonNode result) {
        return ResultJson.read(result, Detections.class).drawOn(drawing);
    }

    @Override
    public Optional<String> familyOf(Model model) {
        return DetectTask.familyOf(model);
    }

    @Override
    public List<String> demoModels(DemoModels models) {
        return models.isGiven(ModelKeys.MODEL)
                ? List.of()
                : List.of(models.fetch(ModelKeys.MODEL, HubModels.DETECTOR), DetectKeys.LABELS.key() + "=coco");
    }

    @Override
    public Optional<String> sceneModel() {
        return Optional.of(ModelLocation.DEMO);
    }
}
