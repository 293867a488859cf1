package io.millrace.jobs.internal.format;

import io.millrace.engine.task.PictureTask;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.operators.BytesOf;
import io.millrace.operators.Inference;
import io.millrace.operators.ModelSettings;
import io.millrace.operators.Prediction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads records that hold one encoded picture each.
 *
 * @param picture gets the picture from a record
 * @param describe adds what a result says of the record
 */
record StillPictures(BytesOf<KafkaRecord> picture, MapFunction<KafkaRecord, PictureRecord> describe)
        implements PictureReader {
    /** For records whose whole value is the picture. */
    static final StillPictures PLAIN =
            new StillPictures(KafkaRecord::value, record -> new PictureRecord(record, null, null));

    @Override
    public <R> DataStream<Prediction<PictureRecord, R>> infer(
            DataStream<KafkaRecord> records, ModelSettings model, PictureTask<R> task, RecordCheck check) {
        DataStream<PictureRecord> described = records.map(describe, TypeInformation.of(PictureRecord.class))
                .name("Read")
                .uid("millrace-read");
        return Inference.of(model, task)
                .applyTo(described, ofSource(check.before(picture)))
                .uid("millrace-inference");
    }

    @Override
    public byte @Nullable [] encoded(KafkaRecord record) {
        return picture.from(record);
    }

    private static BytesOf<PictureRecord> ofSource(BytesOf<KafkaRecord> picture) {
        return record -> picture.from(record.source());
    }
}
