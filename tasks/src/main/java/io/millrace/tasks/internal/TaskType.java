package io.millrace.tasks.internal;

import io.millrace.engine.task.Task;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.util.List;

/** A value of the {@code task} key. The three subtypes differ in their input: pictures, audio chunks or tensors. */
public sealed interface TaskType permits PictureTaskType, AudioTaskType, TensorTaskType {
    /** The spelling in job files, in SQL and on the command line. */
    String name();

    /** The keys that it reads beside the model's. Another task's key is refused. */
    List<Setting<?>> settings();

    /** The task as the settings ask for it, or a {@link JobException}. */
    Task<?> task(Settings settings);
}
