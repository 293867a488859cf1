package io.millrace.tasks.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.Model;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Trackable;
import io.millrace.engine.task.detect.YoloTask;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** A task that takes the {@code detect} keys, and whose result has labelled boxes under {@code detections}. */
interface ObjectTaskType<R extends Trackable> extends DetectorTaskType<R> {
    double SAME_OBJECT_IOU = 0.5;

    YoloTask kind();

    /** Adds what an object has beside its label, score and box. */
    void writeShape(R answer, int index, ObjectNode detection);

    @Override
    default String name() {
        return kind().key();
    }

    @Override
    default List<Setting<?>> ownSettings() {
        return DetectKeys.ALL;
    }

    @Override
    default MinScore minScore(Settings settings) {
        DetectTask task = DetectKeys.task(settings);
        YoloTask kind = kind();
        return context -> task.minScore(context.model(), kind);
    }

    @Override
    default Optional<Setting<Double>> minScoreKey(Settings settings) {
        return Optional.of(DetectKeys.MIN_SCORE);
    }

    @Override
    default Optional<String> familyOf(Model model) {
        return kind().familyOf(model);
    }

    @Override
    default void write(R answer, ObjectNode result) {
        ArrayNode detections = result.put("width", answer.width())
                .put("height", answer.height())
                .putArray("detections");
        for (Detection found : answer.boxes()) {
            ObjectNode detection = detections
                    .addObject()
                    .put("label", found.label())
                    .put("classId", found.classId())
                    .put("score", ResultJson.score(found.score()));
            writeShape(answer, detections.size() - 1, ResultJson.putBox(detection, found.box()));
        }
    }

    @Override
    default String summary(JsonNode result) {
        return ResultJson.summarise(
                result.path("detections"), found -> found.path("label").asText() + " " + found.path("score"));
    }

    @Override
    default void measureDrift(R original, R quantised, Drift drift) {
        List<Detection> unmatched = new ArrayList<>(quantised.boxes());
        for (Detection was : original.boxes()) {
            unmatched.stream()
                    .filter(now -> now.classId() == was.classId() && now.box().iou(was.box()) >= SAME_OBJECT_IOU)
                    .max(Comparator.comparingDouble(now -> now.box().iou(was.box())))
                    .ifPresent(now -> {
                        unmatched.remove(now);
                        drift.change("change of score", now.score() - was.score());
                        drift.change("change of box (1 - IoU)", 1 - now.box().iou(was.box()));
                    });
        }
        int kept = quantised.boxes().size() - unmatched.size();
        drift.count("detections kept", kept);
        drift.count("detections lost", original.boxes().size() - kept);
        drift.count("detections gained", unmatched.size());
    }
}
