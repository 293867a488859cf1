package io.millrace.jobs.internal.task;

import io.millrace.engine.internal.format.Format;
import io.millrace.engine.task.Task;
import io.millrace.engine.task.TensorTask;
import io.millrace.engine.tensor.Npz;
import io.millrace.engine.tensor.Tensors;
import io.millrace.jobs.internal.kafka.OutputRecord;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.util.List;

/** {@code .npy} or {@code .npz} in, and {@code .npz} out. */
record TensorKind() implements RecordKind<Tensors> {
    @Override
    public String name() {
        return "tensor";
    }

    @Override
    public List<Setting<?>> settings() {
        return FrameSkipper.SETTINGS;
    }

    @Override
    public Task<Tensors> task(Settings settings) {
        return new TensorTask();
    }

    @Override
    public Format<Tensors> format(Settings settings) {
        return (record, model, outputs) ->
                OutputRecord.result(record, model, "application/x-npz", Npz.write(outputs.byName()), List.of());
    }
}
