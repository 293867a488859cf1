package io.millrace.jobs.internal.pipeline;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.track.CameraState;
import io.millrace.engine.track.TrackEvent;
import io.millrace.engine.track.TrackOptions;
import io.millrace.engine.track.TrackUpdate;
import io.millrace.engine.track.Tracker;
import io.millrace.jobs.internal.format.PictureEncoder;
import io.millrace.jobs.internal.format.PictureRecord;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.jobs.internal.kafka.OutputRecord;
import io.millrace.operators.InputProbe;
import io.millrace.operators.Prediction;
import io.millrace.operators.internal.track.FrameExtractor;
import io.millrace.operators.internal.track.TrackFunction;
import io.millrace.operators.internal.track.TrackOperator;
import io.millrace.tasks.internal.track.JsonAnswer;
import io.millrace.tasks.internal.track.TrackJson;
import java.util.HexFormat;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * The keyed half of a picture job: it tracks each camera's results, and adds their events. An answer leaves its record's
 * value behind. Only a dead letter takes its value through the shuffle, so that the job has one sink and one transaction.
 */
record TrackStage(TrackOptions options) implements TrackFunction<Prediction<PictureRecord, JsonAnswer>, OutputRecord> {
    /** Refuses a record that has no place in any camera's sequence. */
    static void check(KafkaRecord record) {
        if (record.key() == null || record.key().length == 0) {
            throw new RecordException(FrameExtractor.NO_CAMERA.kind(), FrameExtractor.NO_CAMERA.message());
        }
        if (record.timestamp() < 0) {
            throw new RecordException(FailureKind.BAD_SEQUENCE, "the record has no timestamp");
        }
    }

    DataStream<OutputRecord> applyTo(DataStream<Prediction<PictureRecord, JsonAnswer>> predictions) {
        return TrackOperator.applyTo(
                predictions
                        .map(TrackStage::withoutPixels, predictions.getType())
                        .name("Drop pixels")
                        .uid("millrace-drop-pixels"),
                this,
                TypeInformation.of(OutputRecord.class),
                options,
                InputProbe.NONE,
                "millrace-tracks");
    }

    /** One character for each byte, so that keys need not be text. */
    @Override
    public String key(Prediction<PictureRecord, JsonAnswer> prediction) {
        byte[] key = prediction.record().source().key();
        return key == null ? "" : new String(key, ISO_8859_1);
    }

    @Override
    public String camera(String key) {
        byte[] bytes = key.getBytes(ISO_8859_1);
        return KafkaRecord.textOf(bytes).orElseGet(() -> "0x" + HexFormat.of().formatHex(bytes));
    }

    @Override
    public boolean countsDetections() {
        return true;
    }

    @Override
    public Tracked<OutputRecord> track(
            Prediction<PictureRecord, JsonAnswer> prediction, String camera, CameraState state) {
        PictureRecord picture = prediction.record();
        JsonAnswer answer = prediction.answer();
        if (answer == null) {
            return new Tracked<>(OutputRecord.deadLetter(picture.source(), requireNonNull(prediction.failure())), null);
        }
        ObjectNode result = PictureEncoder.json(picture, source -> answer.result(source, prediction.model()));
        TrackUpdate update = TrackJson.track(
                new Tracker(options.withMinScore(answer.minScore()), camera, state),
                requireNonNullElse(picture.frameTimestamp(), picture.source().timestamp()),
                result);
        return new Tracked<>(PictureEncoder.output(picture.source(), prediction.model(), result), update);
    }

    @Override
    public OutputRecord event(String key, TrackEvent event) {
        return OutputRecord.event(
                key.getBytes(ISO_8859_1),
                event.timestampMs(),
                TrackJson.event(event).toString().getBytes(UTF_8));
    }

    private static Prediction<PictureRecord, JsonAnswer> withoutPixels(Prediction<PictureRecord, JsonAnswer> found) {
        PictureRecord picture = found.record();
        return found.failed() ? found : new Prediction<>(picture.withoutValue(), found.model(), found.answer(), null);
    }
}
