package io.millrace.jobs.internal.task;

import io.millrace.operators.ModelSettings;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A task with its settings, apart from any job: all that {@code predict} and {@code bench} need.
 *
 * @param kind a {@link RecordKind} makes the task from the settings, and a {@link PictureKind} also writes its JSON
 * @param model the model's location, engine options and limits
 */
public record TaskSetup(TaskKind kind, ModelSettings model, Settings settings) {
    /** From pairs such as {@code task=detect}, typed where messages call {@code origin}; or a {@link JobException}. */
    public static TaskSetup of(String origin, List<String> pairs) {
        List<Setting<?>> known = known().stream()
                .filter(setting -> !setting.key().startsWith("kafka."))
                .toList();
        return of(Settings.read(known, null, origin, pairs));
    }

    /** Throws a {@link JobException} with all the settings' problems, and the keys that belong to other tasks. */
    public static TaskSetup of(Settings settings) {
        List<String> problems = new ArrayList<>(settings.problems());
        settings.find(TaskKinds.TASK).ifPresent(kind -> ofTasks()
                .filter(setting -> settings.isSet(setting) && !kind.settings().contains(setting))
                .forEach(setting ->
                        problems.add(settings.about(setting.key(), "does not apply to the task " + kind.name()))));
        JobException.throwIfAny(problems);
        return new TaskSetup(settings.get(TaskKinds.TASK), ModelKeys.model(settings), settings);
    }

    /** The keys of all the tasks and their models. */
    public static List<Setting<?>> known() {
        return Stream.of(
                        List.<Setting<?>>of(TaskKinds.TASK),
                        ModelKeys.ALL,
                        ofTasks().toList())
                .flatMap(List::stream)
                .toList();
    }

    private static Stream<Setting<?>> ofTasks() {
        return TaskKinds.ALL.stream().flatMap(kind -> kind.settings().stream()).distinct();
    }
}
