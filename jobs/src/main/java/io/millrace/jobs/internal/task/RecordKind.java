package io.millrace.jobs.internal.task;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.RecordException;
import io.millrace.engine.task.Task;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.jobs.internal.kafka.OutputRecord;
import io.millrace.operators.Inference;
import io.millrace.operators.ModelSettings;
import io.millrace.tasks.internal.settings.Settings;
import java.io.Serializable;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * A task that answers each record by itself, so that its job is one chain. An instance travels in the job graph.
 *
 * @param <R> the answer for one record
 */
public interface RecordKind<R> extends TaskKind, Serializable {
    /** The task as the settings ask for it, or a {@link JobException}. */
    Task<R> task(Settings settings);

    /** How a record's value holds what the model sees, and how an answer is written. */
    Format<R> format(Settings settings);

    /** The way into and out of Kafka records. */
    interface Format<R> extends Serializable {
        /** The task's input, or a {@link RecordException}. */
        default byte @Nullable [] input(KafkaRecord record) {
            return record.value();
        }

        OutputRecord result(KafkaRecord record, String model, R answer);
    }

    @Override
    default DataStream<OutputRecord> apply(
            DataStream<KafkaRecord> records, ModelSettings model, Settings settings, Consumer<String> warnings) {
        Format<R> format = format(settings);
        return Inference.of(model, task(settings))
                .applyTo(FrameSkipper.applyTo(records, settings), format::input)
                .uid("millrace-inference")
                .map(
                        found -> found.failure() != null
                                ? OutputRecord.deadLetter(found.record(), found.failure())
                                : format.result(found.record(), found.model(), requireNonNull(found.answer())),
                        TypeInformation.of(OutputRecord.class))
                .name("Encode")
                .uid("millrace-encode");
    }
}
