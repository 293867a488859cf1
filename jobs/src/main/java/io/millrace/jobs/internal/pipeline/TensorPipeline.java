package io.millrace.jobs.internal.pipeline;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.tensor.Npz;
import io.millrace.engine.tensor.Tensors;
import io.millrace.jobs.internal.format.FieldsReader;
import io.millrace.jobs.internal.format.RecordFormats;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.jobs.internal.kafka.OutputRecord;
import io.millrace.operators.Inference;
import io.millrace.operators.Prediction;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.tasks.internal.TensorTaskType;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Skips records, runs the model on each {@code .npy} or {@code .npz} value, and writes its outputs as {@code .npz}. */
record TensorPipeline(TaskSetup setup) implements Pipeline {
    static final List<Setting<?>> SETTINGS = Stream.concat(
                    FrameSkipper.SETTINGS.stream(), RecordFormats.FIELD_SETTINGS.stream())
            .toList();

    /** This pipeline, unless the records have fields. */
    static Pipeline forFormat(TaskSetup setup) {
        Settings settings = setup.settings();
        Optional<FieldsReader> reader = RecordFormats.fieldsReader(settings);
        if (reader.isPresent()) {
            return new FieldsPipeline(setup, reader.get());
        }
        JobException.throwIfAny(setup.type().settings().stream()
                .filter(settings::isSet)
                .map(setting -> settings.about(setting, "needs kafka.format to be json, avro or avro-confluent"))
                .toList());
        return new TensorPipeline(setup);
    }

    @Override
    public boolean isKeyed() {
        return false;
    }

    @Override
    public DataStream<OutputRecord> apply(DataStream<KafkaRecord> records, Consumer<String> warnings) {
        return Inference.of(setup.model(), TensorTaskType.INSTANCE.task(setup.settings()))
                .applyTo(FrameSkipper.applyTo(records, setup.settings()), KafkaRecord::value)
                .uid("millrace-inference")
                .map(TensorPipeline::encode, TypeInformation.of(OutputRecord.class))
                .name("Encode")
                .uid("millrace-encode");
    }

    private static OutputRecord encode(Prediction<KafkaRecord, Tensors> prediction) {
        Tensors outputs = prediction.answer();
        return outputs == null
                ? OutputRecord.deadLetter(prediction.record(), requireNonNull(prediction.failure()))
                : OutputRecord.result(
                        prediction.record(),
                        prediction.model(),
                        "application/x-npz",
                        Npz.write(outputs.byName()),
                        List.of());
    }
}
