package io.millrace.jobs.internal.format;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.video.VideoOptions;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.operators.ClipFrame;
import io.millrace.operators.Inference;
import io.millrace.operators.ModelSettings;
import io.millrace.operators.Prediction;
import io.millrace.tasks.internal.VideoKeys;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Records whose value is a clip, and whose timestamp is the capture time of its first frame. */
record VideoRecordFormat() implements RecordFormat {
    @Override
    public String name() {
        return "video";
    }

    @Override
    public List<Setting<?>> pictureSettings() {
        return VideoKeys.ALL;
    }

    @Override
    public PictureReader pictureReader(Settings settings) {
        return new Clips(VideoKeys.options(settings));
    }

    private record Clips(VideoOptions options) implements PictureReader {
        @Override
        public <R> DataStream<Prediction<PictureRecord, R>> infer(
                DataStream<KafkaRecord> records, ModelSettings model, PictureTask<R> task, RecordCheck check) {
            boolean skips = options.skipsUnchanged();
            return Inference.of(model, task)
                    .applyToClips(records, check.before(KafkaRecord::value), Clips::start, options)
                    .uid("millrace-inference")
                    .map(
                            prediction -> describe(prediction, skips),
                            Inference.predictionType(TypeInformation.of(PictureRecord.class), task))
                    .name("Read")
                    .uid("millrace-read");
        }

        @Override
        public byte @Nullable [] encoded(KafkaRecord record) {
            return record.value();
        }

        private static long start(KafkaRecord record) {
            if (record.timestamp() < 0) {
                throw new RecordException(FailureKind.BAD_SEQUENCE, "the clip's record has no timestamp");
            }
            return record.timestamp();
        }

        private static <R> Prediction<PictureRecord, R> describe(
                Prediction<ClipFrame<KafkaRecord>, R> prediction, boolean skips) {
            ClipFrame<KafkaRecord> frame = prediction.record();
            return new Prediction<>(
                    new PictureRecord(
                            frame.clip(),
                            prediction.failed() ? null : frame.timestampMs(),
                            null,
                            skips ? frame.runShare() : null),
                    prediction.model(),
                    prediction.answer(),
                    prediction.failure());
        }
    }
}
