package io.millrace.tasks.internal;

import io.millrace.engine.task.each.EachTask;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The key {@code each}, and the keys of its entries. */
public final class EachKeys {
    static final Setting<Map<String, String>> EACH = Setting.optional(
            "each",
            ValueType.NESTED,
            "none",
            "[More models](each.md) on each detection's crop. An entry has a `task` and a `model`, that task's own keys, `classes` and `max-crops`.");

    static final Setting<List<String>> CLASSES = Setting.optional(
            "classes", ValueType.TEXT.list(), "all", "The labels or numbers of the detections to crop.");
    static final Setting<Integer> MAX_CROPS = Setting.withDefault(
            "max-crops",
            ValueType.wholeNumber(1),
            EachTask.DEFAULT_MAX_CROPS,
            "The most crops of one picture, best score first.");
    private static final Setting<PictureTaskType<?>> TASK =
            Setting.required("task", ValueType.oneOf(TaskTypes.PICTURES, TaskType::name), "What to do with each crop.");

    private EachKeys() {}

    /** The entries' names, in the order in which they were typed. */
    public static List<String> names(Settings settings) {
        return settings.properties(EACH).keySet().stream()
                .map(key -> key.replaceFirst("\\..*", ""))
                .distinct()
                .toList();
    }

    static Settings entry(Settings settings, String name) {
        List<Setting<?>> known = Stream.concat(
                        Stream.<Setting<?>>of(TASK, ModelKeys.MODEL, CLASSES, MAX_CROPS),
                        TaskTypes.PICTURES.stream().flatMap(type -> keysOf(type).stream()))
                .distinct()
                .toList();
        return settings.nested(EACH.key() + "." + name, known);
    }

    static List<String> problems(Settings settings) {
        return names(settings).stream()
                .flatMap(name -> settings.properties(EACH).containsKey(name)
                        ? Stream.of(settings.about(
                                EACH.key() + "." + name, "is not an entry; write each: {NAME: {task: …, model: …}}"))
                        : TaskSetup.problems(entry(settings, name), TASK, EachKeys::keysOf).stream())
                .toList();
    }

    /** The task, with each entry's task after it. The settings must have no problems. */
    static TaskType withEntries(TaskType type, Settings settings) {
        TaskType all = type;
        for (String name : names(settings)) {
            all = new EachTaskType<>(
                    (DetectorTaskType<?>) all, name, entry(settings, name).get(TASK));
        }
        return all;
    }

    private static List<Setting<?>> keysOf(TaskType type) {
        return type.settings().stream().filter(setting -> !setting.equals(EACH)).toList();
    }
}
