package io.millrace.jobs.internal.format;

import io.millrace.engine.task.PictureTask;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.operators.ModelSettings;
import io.millrace.operators.Prediction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Finds the pictures in records of one format, and runs a task on each. Pixels never leave its operators. */
public interface PictureReader {
    /** Gives a prediction for each picture in order, or one failure for a record that cannot be read or fails the check. */
    <R> DataStream<Prediction<PictureRecord, R>> infer(
            DataStream<KafkaRecord> records, ModelSettings model, PictureTask<R> task, RecordCheck check);

    /** A record's encoded picture or clip, outside any job. It throws a {@code RecordException} if that cannot be found. */
    byte @Nullable [] encoded(KafkaRecord record) throws InterruptedException;
}
