package io.millrace.jobs.internal.pipeline;

import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.jobs.internal.kafka.OutputRecord;
import io.millrace.tasks.internal.AudioTaskType;
import io.millrace.tasks.internal.DetectorTaskType;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.tasks.internal.TaskType;
import io.millrace.tasks.internal.TensorTaskType;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.track.TrackKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The operators between a job's Kafka source and its sink. */
public interface Pipeline {
    /** The pipeline for the task's kind of input, or a {@link JobException} if the settings do not go together. */
    static Pipeline of(TaskSetup setup) {
        if (setup.type() instanceof PictureTaskType<?> pictures) {
            return new PicturePipeline<>(pictures, setup);
        }
        return setup.type() instanceof AudioTaskType ? new AudioPipeline(setup) : TensorPipeline.forFormat(setup);
    }

    /** The keys that a job with this task takes beside those of every job: the task's own, and its pipeline's. */
    static List<Setting<?>> settings(TaskType type) {
        List<Setting<?>> settings = new ArrayList<>(type.settings());
        if (type instanceof PictureTaskType) {
            settings.addAll(PicturePipeline.SETTINGS);
        } else if (type instanceof TensorTaskType) {
            settings.addAll(TensorPipeline.SETTINGS);
        }
        if (type instanceof DetectorTaskType) {
            settings.addAll(TrackKeys.ALL);
        }
        return settings;
    }

    /** Whether records are shuffled by key. Otherwise the whole job is one operator chain. */
    boolean isKeyed();

    /**
     * Adds the operators, each with a uid that never changes.
     *
     * @param warnings told of what will work but is unlikely to be meant
     * @throws ModelException if the model cannot be read, or does not suit the task
     */
    DataStream<OutputRecord> apply(DataStream<KafkaRecord> records, Consumer<String> warnings);
}
