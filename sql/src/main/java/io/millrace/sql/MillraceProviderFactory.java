package io.millrace.sql;

import io.millrace.engine.Internal;
import io.millrace.engine.ModelException;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.Task;
import io.millrace.engine.task.fields.FieldsTask;
import io.millrace.operators.internal.ModelHandle;
import io.millrace.operators.internal.RedactedTask;
import io.millrace.operators.internal.Slot;
import io.millrace.tasks.internal.EachKeys;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.tasks.internal.TensorTaskType;
import io.millrace.tasks.internal.settings.JobException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.ResolvedCatalogModel;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.ModelProviderFactory;
import org.apache.flink.table.functions.PredictFunction;
import org.apache.flink.table.ml.ModelProvider;
import org.apache.flink.table.ml.PredictRuntimeProvider;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/**
 * Checks a model's options, columns and file while the query is planned. The options are the job file's keys.
 *
 * @hidden
 */
@Internal
public final class MillraceProviderFactory implements ModelProviderFactory {
    @Override
    public String factoryIdentifier() {
        return "millrace";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public ModelProvider createModelProvider(Context context) {
        ResolvedCatalogModel model = context.getCatalogModel();
        try {
            TaskSetup setup = TaskSetup.of(
                    "WITH",
                    model.getOptions().entrySet().stream()
                            .filter(option -> !option.getKey().equals(FactoryUtil.PROVIDER.key()))
                            .map(option -> option.getKey() + "=" + option.getValue())
                            .toList());
            if (setup.model().options().batchSize() > 1) {
                throw new ValidationException("ML_PREDICT gives one row at a time, so engine.batch.size must be 1");
            }
            if (setup.type() instanceof PictureTaskType<?> type) {
                return forPictures(setup, type, context);
            } else if (setup.type() instanceof TensorTaskType type) {
                return forColumns(setup, type.fieldsTask(setup.settings()), context);
            }
            throw new ValidationException(
                    "SQL runs the picture tasks and tensor, not " + setup.type().name());
        } catch (JobException | ModelException e) {
            return new Refusal(new ValidationException(e.getMessage(), e));
        } catch (RuntimeException e) {
            return new Refusal(e);
        }
    }

    private static void checkInput(ResolvedSchema input) {
        if (input.getColumnCount() != 1
                || !input.getColumnDataTypes().get(0).getLogicalType().is(LogicalTypeFamily.BINARY_STRING)) {
            throw new ValidationException("the model's input must be one encoded picture: INPUT (picture BYTES)");
        }
    }

    private static Provider forPictures(TaskSetup setup, PictureTaskType<?> type, Context context) {
        RedactedTask<?> redacted = RedactedTask.of(type.task(setup.settings()));
        Task<?> task = redacted.task();
        checkInput(context.getCatalogModel().getResolvedInputSchema());
        RowType output = rowOf(context.getCatalogModel().getResolvedOutputSchema());
        List<String> entries = EachKeys.names(setup.settings());
        RowType offered = Columns.offered(AttributeColumns.typeOf(task, entries));
        if (!Columns.fit(output, offered)) {
            throw new ValidationException(Columns.describe(offered));
        }
        ReadableConfig config = context.getConfiguration();
        ModelHandle handle = ModelHandle.ship(
                setup.model(),
                redacted.otherModels(),
                (models, leases) -> Predictor.open(task, models, leases),
                (name, file) -> CachedFiles.register(config, name, file));
        Slot.Share share = Slot.Share.of(config);
        return new Provider(() -> new PictureFunction(handle, task, entries, output, share));
    }

    private static Provider forColumns(TaskSetup setup, FieldsTask task, Context context) {
        RowType input = rowOf(context.getCatalogModel().getResolvedInputSchema());
        RowType output = rowOf(context.getCatalogModel().getResolvedOutputSchema());
        ReadableConfig config = context.getConfiguration();
        ModelHandle handle = ModelHandle.ship(
                setup.model(),
                Map.of(),
                (models, leases) -> {
                    InputColumns.check(input, task.inputs(models.model()));
                    OutputColumns.check(output, models.model());
                    return Predictor.open(task, models, leases);
                },
                (name, file) -> CachedFiles.register(config, name, file));
        Slot.Share share = Slot.Share.of(config);
        return new Provider(() -> new TensorFunction(handle, task, input, output, share));
    }

    private static RowType rowOf(ResolvedSchema schema) {
        return (RowType) schema.toPhysicalRowDataType().getLogicalType();
    }

    /** Fails a step later in the planning. To a factory's error Flink adds all options, a model's signed URL too. */
    private record Refusal(RuntimeException reason) implements PredictRuntimeProvider {
        @Override
        public PredictFunction createPredictFunction(ModelProvider.Context context) {
            throw reason;
        }

        @Override
        public ModelProvider copy() {
            return this;
        }
    }

    private record Provider(Supplier<PredictFunction> function) implements PredictRuntimeProvider {
        @Override
        public PredictFunction createPredictFunction(ModelProvider.Context context) {
            return function.get();
        }

        @Override
        public ModelProvider copy() {
            return this;
        }
    }
}
