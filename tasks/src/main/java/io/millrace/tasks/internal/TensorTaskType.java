package io.millrace.tasks.internal;

import io.millrace.engine.task.Task;
import io.millrace.engine.task.TensorTask;
import io.millrace.engine.task.fields.FieldsTask;
import io.millrace.engine.tensor.Tensors;
import io.millrace.operators.ModelSettings;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.util.List;
import java.util.Map;

/** Any model, with named tensors in and out. */
public final class TensorTaskType implements TaskType {
    public static final TensorTaskType INSTANCE = new TensorTaskType();

    private static final Setting<Map<String, List<String>>> INPUTS = Setting.optional(
            "tensor.inputs",
            ValueType.TEXT.list().byName("the model's inputs, each with a list of fields"),
            "the field of each input's name",
            "The [fields](fields.md) that fill an input, as names or JSON pointers: `{X: [amount, /customer/age]}` makes one row.");
    private static final Setting<Boolean> NULL_AS_NAN = Setting.withDefault(
            "tensor.null-as-nan",
            ValueType.FLAG,
            false,
            "Whether a field's null is NaN for a floating-point input. Otherwise its record is a dead letter.");

    static final int FIELDS_BATCH_SIZE = 128;

    private TensorTaskType() {}

    @Override
    public String name() {
        return "tensor";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(INPUTS, NULL_AS_NAN);
    }

    @Override
    public Task<Tensors> task(Settings settings) {
        return new TensorTask();
    }

    /** The task for records that have fields. */
    public FieldsTask fieldsTask(Settings settings) {
        FieldsTask.Builder task = FieldsTask.builder().nullAsNan(settings.get(NULL_AS_NAN));
        settings.properties(INPUTS).forEach((input, fields) -> task.input(input, fields.toArray(String[]::new)));
        return task.build();
    }

    /** A small record's time goes into calling the runtime, so records with fields are batched unless the job says otherwise. */
    public ModelSettings batchedModel(TaskSetup setup) {
        ModelSettings model = setup.model();
        return setup.settings().isSet(ModelKeys.BATCH_SIZE)
                ? model
                : model.withOptions(model.options().withBatchSize(FIELDS_BATCH_SIZE));
    }
}
