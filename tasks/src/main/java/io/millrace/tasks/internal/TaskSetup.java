package io.millrace.tasks.internal;

import io.millrace.engine.Model;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.Task;
import io.millrace.engine.video.FramePredictor;
import io.millrace.operators.ModelSettings;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A task with its checked settings, apart from any job.
 *
 * @param model the model's location, engine options and limits
 */
public record TaskSetup(TaskType type, ModelSettings model, Settings settings) {
    /** From pairs such as {@code task=detect}, typed where messages call {@code origin}; or a {@link JobException}. */
    public static TaskSetup of(String origin, List<String> pairs) {
        return of(Settings.read(known(TaskType::settings), null, origin, pairs), TaskType::settings);
    }

    /**
     * Throws a {@link JobException} with all the settings' problems, and the keys that belong to other tasks.
     *
     * @param keysOf each task's keys: its own, and any that the caller adds for it
     */
    public static TaskSetup of(Settings settings, Function<TaskType, List<Setting<?>>> keysOf) {
        List<String> problems = problems(settings, TaskTypes.TASK, keysOf);
        problems.addAll(EachKeys.problems(settings));
        JobException.throwIfAny(problems);
        return new TaskSetup(
                EachKeys.withEntries(settings.get(TaskTypes.TASK), settings), ModelKeys.model(settings), settings);
    }

    /** The settings' own problems, and a line for each key that belongs to another task than the one they name. */
    static List<String> problems(
            Settings settings, Setting<? extends TaskType> task, Function<TaskType, List<Setting<?>>> keysOf) {
        List<String> problems = new ArrayList<>(settings.problems());
        settings.find(task).ifPresent(type -> ofAllTasks(keysOf)
                .filter(setting ->
                        settings.isSet(setting) && !keysOf.apply(type).contains(setting))
                .forEach(
                        setting -> problems.add(settings.about(setting, "does not apply to the task " + type.name()))));
        return problems;
    }

    /** The keys of the model and of all the tasks. */
    public static List<Setting<?>> known(Function<TaskType, List<Setting<?>>> keysOf) {
        return Stream.of(Stream.of(TaskTypes.TASK), ModelKeys.ALL.stream(), ofAllTasks(keysOf))
                .<Setting<?>>flatMap(settings -> settings)
                .toList();
    }

    /** Loads a task on this model in this process, as a job's slot would. */
    public <R> Predictor<R> open(Task<R> task) {
        return Predictor.open(task, Model.read(model.location(), model.limits()), model.options(), model.limits());
    }

    /** The same for a task that may also be given videos. */
    public <R> FramePredictor<R> openForVideo(PictureTask<R> task) {
        return FramePredictor.open(
                task,
                Model.read(model.location(), model.limits()),
                VideoKeys.options(settings),
                model.options(),
                model.limits());
    }

    private static Stream<Setting<?>> ofAllTasks(Function<TaskType, List<Setting<?>>> keysOf) {
        return TaskTypes.ALL.stream()
                .flatMap(type -> keysOf.apply(type).stream())
                .distinct();
    }
}
