package io.millrace.jobs.internal.task;

import io.millrace.engine.ModelException;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.jobs.internal.kafka.OutputRecord;
import io.millrace.operators.ModelSettings;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A value of the job file's {@code task}: its own keys, and its part of the job between the source and the sink. */
public interface TaskKind {
    /** The spelling in job files and on the command line. */
    String name();

    /** The keys that it reads beside those that every task has. A key that is set and not listed is refused. */
    List<Setting<?>> settings();

    /**
     * Adds the task's operators, each with a uid that never changes.
     *
     * @param warnings told of what will work but is unlikely to be meant
     * @throws ModelException if the model cannot be read, or does not suit the task
     */
    DataStream<OutputRecord> apply(
            DataStream<KafkaRecord> records, ModelSettings model, Settings settings, Consumer<String> warnings);
}
