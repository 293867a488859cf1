package io.millrace.jobs.internal.pipeline;

import io.millrace.engine.track.TrackOptions;
import io.millrace.jobs.internal.format.PictureEncoder;
import io.millrace.jobs.internal.format.PictureReader;
import io.millrace.jobs.internal.format.PictureRecord;
import io.millrace.jobs.internal.format.RecordCheck;
import io.millrace.jobs.internal.format.RecordFormats;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.jobs.internal.kafka.OutputRecord;
import io.millrace.operators.Prediction;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.tasks.internal.VideoKeys;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.track.JsonTask;
import io.millrace.tasks.internal.track.TrackKeys;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Skips records, runs the task on the pictures that the record format finds in them, and writes each answer as JSON. With tracking, a keyed stage comes last. */
final class PicturePipeline<R> implements Pipeline {
    static final List<Setting<?>> SETTINGS = Stream.of(FrameSkipper.SETTINGS, RecordFormats.PICTURE_SETTINGS)
            .flatMap(List::stream)
            .toList();

    private final PictureTaskType<R> type;
    private final TaskSetup setup;
    private final PictureReader reader;
    private final Optional<TrackOptions> tracking;

    PicturePipeline(PictureTaskType<R> type, TaskSetup setup) {
        this.type = type;
        this.setup = setup;
        this.reader = RecordFormats.pictureReader(setup.settings());
        this.tracking = TrackKeys.ifEnabled(setup.settings());
        if (RecordFormats.isVideo(setup.settings()) && setup.settings().isSet(FrameSkipper.MAX_FPS)) {
            throw setup.settings()
                    .refusal(FrameSkipper.MAX_FPS, "would count clips; for their frames, set " + VideoKeys.FPS.key());
        }
    }

    @Override
    public boolean isKeyed() {
        return tracking.isPresent();
    }

    @Override
    public DataStream<OutputRecord> apply(DataStream<KafkaRecord> records, Consumer<String> warnings) {
        Settings settings = setup.settings();
        DataStream<KafkaRecord> kept = FrameSkipper.applyTo(records, settings);
        if (tracking.isPresent()) {
            return new TrackStage(tracking.get())
                    .applyTo(reader.infer(kept, setup.model(), JsonTask.of(type, settings), TrackStage::check));
        }
        DataStream<Prediction<PictureRecord, R>> predictions =
                reader.infer(kept, setup.model(), type.task(settings), RecordCheck.NONE);
        return predictions.map(new PictureEncoder<>(type)).name("Encode").uid("millrace-encode");
    }
}
