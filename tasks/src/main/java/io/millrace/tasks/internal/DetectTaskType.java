package io.millrace.tasks.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.Model;
import io.millrace.engine.image.Fit;
import io.millrace.engine.internal.demo.HubModels;
import io.millrace.engine.internal.source.ModelLocation;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detections;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Objects in pictures. */
record DetectTaskType() implements DetectorTaskType<Detections> {
    private static final double SAME_OBJECT_IOU = 0.5;
    private static final Setting<Double> MIN_SCORE = Setting.optional(
            "detect.min-score",
            ValueType.number(0, 1),
            PictureKeys.FROM_FAMILY,
            "The score that a detection must exceed.");
    private static final Setting<Double> IOU = Setting.optional(
            "detect.iou",
            ValueType.number(0, 1),
            PictureKeys.FROM_FAMILY,
            "The overlap with a better box above which a box is dropped.");
    private static final Setting<Integer> MAX_DETECTIONS = Setting.optional(
            "detect.max-detections",
            ValueType.wholeNumber(1),
            PictureKeys.FROM_FAMILY,
            "The most detections in one picture.");
    private static final Setting<List<String>> CLASSES = Setting.optional(
            "detect.classes", ValueType.TEXT.list(), "all", "The labels or numbers of the classes to keep.");
    private static final Setting<Consumer<DetectTask.Builder>> LABELS = Setting.optional(
            "detect.labels",
            ValueType.TEXT
                    .list()
                    .map(DetectTaskType::named)
                    .orAlone(ValueType.LOCATION.map(DetectTaskType::namedIn), "a list of names, a file, or coco"),
            "the model's",
            "The classes' names, in their order. A file has one on each line, or is a TensorFlow label map.");
    private static final Setting<Fit> FIT = Setting.optional(
            "detect.fit",
            ValueType.oneOf(Fit.class),
            PictureKeys.FROM_FAMILY,
            "How a picture is brought to the model's size. It wins over `preprocess.fit`.");

    @Override
    public String name() {
        return "detect";
    }

    @Override
    public List<Setting<?>> ownSettings() {
        return List.of(MIN_SCORE, IOU, MAX_DETECTIONS, CLASSES, LABELS, FIT);
    }

    @Override
    public DetectTask task(Settings settings) {
        DetectTask.Builder task = DetectTask.builder().preprocessing(PictureKeys.preprocessing(settings));
        settings.give(PictureKeys.FAMILY, task::family);
        settings.give(MIN_SCORE, task::minScore);
        settings.give(IOU, task::iou);
        settings.give(MAX_DETECTIONS, task::maxDetections);
        settings.give(CLASSES, task::classes);
        settings.give(LABELS, labels -> labels.accept(task));
        settings.give(FIT, task::fit);
        return task.build();
    }

    @Override
    public MinScore minScore(Settings settings) {
        DetectTask task = task(settings);
        return context -> task.minScore(context.model());
    }

    @Override
    public Optional<Setting<Double>> minScoreKey(Settings settings) {
        return Optional.of(MIN_SCORE);
    }

    @Override
    public Optional<String> familyOf(Model model) {
        return DetectTask.familyOf(model);
    }

    @Override
    public void write(Detections answer, ObjectNode result) {
        ArrayNode detections = result.put("width", answer.width())
                .put("height", answer.height())
                .putArray("detections");
        for (Detection found : answer.detections()) {
            ObjectNode detection = detections
                    .addObject()
                    .put("label", found.label())
                    .put("classId", found.classId())
                    .put("score", ResultJson.score(found.score()));
            ResultJson.putBox(detection, found.box());
        }
    }

    @Override
    public String summary(JsonNode result) {
        return ResultJson.summarise(
                result.path("detections"), found -> found.path("label").asText() + " " + found.path("score"));
    }

    @Override
    public Painter painter(TaskSetup setup) {
        return (picture, result) -> ResultJson.read(result, Detections.class).draw(picture);
    }

    @Override
    public void measureDrift(Detections original, Detections quantised, Drift drift) {
        List<Detection> unmatched = new ArrayList<>(quantised.detections());
        for (Detection was : original.detections()) {
            unmatched.stream()
                    .filter(now -> now.classId() == was.classId() && now.box().iou(was.box()) >= SAME_OBJECT_IOU)
                    .max(Comparator.comparingDouble(now -> now.box().iou(was.box())))
                    .ifPresent(now -> {
                        unmatched.remove(now);
                        drift.change("change of score", now.score() - was.score());
                        drift.change("change of box (1 - IoU)", 1 - now.box().iou(was.box()));
                    });
        }
        int kept = quantised.detections().size() - unmatched.size();
        drift.count("detections kept", kept);
        drift.count("detections lost", original.detections().size() - kept);
        drift.count("detections gained", unmatched.size());
    }

    @Override
    public List<String> demoModels(DemoModels models) {
        return models.isGiven(ModelKeys.MODEL)
                ? List.of()
                : List.of(models.fetch(ModelKeys.MODEL, HubModels.DETECTOR), LABELS.key() + "=coco");
    }

    @Override
    public Optional<String> sceneModel() {
        return Optional.of(ModelLocation.DEMO);
    }

    private static Consumer<DetectTask.Builder> named(List<String> names) {
        return task -> task.labels(names);
    }

    /** A file that is really called coco wins over the name. */
    private static Consumer<DetectTask.Builder> namedIn(String location) {
        Path file = Path.of(location);
        return file.endsWith("coco") && !Files.isRegularFile(file)
                ? DetectTask.Builder::cocoLabels
                : task -> task.labels(file);
    }
}
