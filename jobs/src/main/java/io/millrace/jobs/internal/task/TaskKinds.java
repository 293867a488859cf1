package io.millrace.jobs.internal.task;

import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.ValueType;
import java.util.List;

/** The table of tasks. */
public final class TaskKinds {
    public static final List<TaskKind> ALL =
            List.of(new DetectKind(), new HeadPoseKind(), new AnomalyKind(), new AudioKind(), new TensorKind());

    public static final Setting<TaskKind> TASK =
            Setting.required("task", ValueType.oneOf(ALL, TaskKind::name), "What to do with the model.");

    private TaskKinds() {}
}
