package io.millrace.tasks.internal;

import io.millrace.engine.image.Fit;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** The keys of {@code detect}, which {@code segment}, {@code pose} and {@code obb} take too. */
final class DetectKeys {
    static final Setting<Double> MIN_SCORE = Setting.optional(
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
    static final Setting<Consumer<DetectTask.Builder>> LABELS = Setting.optional(
            "detect.labels",
            ValueType.TEXT
                    .list()
                    .map(DetectKeys::named)
                    .orAlone(ValueType.FILE.map(DetectKeys::namedIn), "a list of names, a file, or coco"),
            "the model's",
            "The classes' names, in their order. A file has one on each line, or is a TensorFlow label map, YAML or JSON.");
    private static final Setting<Fit> FIT = Setting.optional(
            "detect.fit",
            ValueType.oneOf(Fit.class),
            PictureKeys.FROM_FAMILY,
            "How a picture is brought to the model's size. It wins over `preprocess.fit`.");

    static final List<Setting<?>> ALL = List.of(MIN_SCORE, IOU, MAX_DETECTIONS, CLASSES, LABELS, FIT);

    private DetectKeys() {}

    static DetectTask task(Settings settings) {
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
