package io.millrace.tasks.internal;

import io.millrace.engine.Model;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The list of tasks. */
public final class TaskTypes {
    /** The first is {@code demo}'s default, and a model belongs to the first that recognises it. */
    public static final List<PictureTaskType<?>> PICTURES = List.of(
            new DetectTaskType(),
            new SegmentTaskType(),
            new PoseTaskType(),
            new ObbTaskType(),
            new ClassifyTaskType(),
            new HeadPoseTaskType(),
            new AnomalyTaskType());

    public static final List<TaskType> ALL = Stream.<TaskType>concat(
                    PICTURES.stream(), Stream.of(AudioTaskType.INSTANCE, TensorTaskType.INSTANCE))
            .toList();

    public static final Setting<TaskType> TASK =
            Setting.required("task", ValueType.oneOf(ALL, TaskType::name), "What to do with the model.");

    private TaskTypes() {}

    /** The picture task that recognises the model's family. */
    public static Optional<PictureTaskType<?>> recognise(Model model) {
        return PICTURES.stream()
                .filter(type -> type.familyOf(model).isPresent())
                .findFirst();
    }
}
