package io.millrace.tasks.internal;

import io.millrace.engine.task.Task;
import io.millrace.engine.task.TensorTask;
import io.millrace.engine.tensor.Tensors;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.util.List;

/** Any model, with named tensors in and out. */
public final class TensorTaskType implements TaskType {
    public static final TensorTaskType INSTANCE = new TensorTaskType();

    private TensorTaskType() {}

    @Override
    public String name() {
        return "tensor";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of();
    }

    @Override
    public Task<Tensors> task(Settings settings) {
        return new TensorTask();
    }
}
