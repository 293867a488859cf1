package io.millrace.operators;

import io.millrace.engine.task.detect.Trackable;
import io.millrace.engine.track.TrackEvent;
import io.millrace.engine.track.TrackOptions;
import io.millrace.operators.internal.flink.FlinkRuntime;
import io.millrace.operators.internal.track.AnswerTracking;
import io.millrace.operators.internal.track.FrameExtractor;
import io.millrace.operators.internal.track.TrackOperator;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.CompositeType;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the objects in a stream of predictions, with each camera's tracks in Flink state.
 *
 * <pre>{@code
 * var found = Inference.of("yolov8n.onnx", DetectTask.builder().minScore(TrackOptions.WEAK_SCORE).build())
 *         .applyTo(frames, Frame::jpeg);
 * DataStream<TrackEvent> events = Tracking.of(TrackOptions.builder().line(Line.of("door", 0, 340, 768, 340)).build())
 *         .applyTo(found, Frame::camera, Frame::timestampMs)
 *         .events();
 * }</pre>
 *
 * <p>Only answers cross the shuffle; the user's records stay behind. A camera's records must arrive in order, so they
 * must not be rebalanced on the way. Tracks end when their camera goes silent or a bounded input ends, and stay open in
 * a savepoint. The options may change across one.
 */
public final class Tracking {
    private final TrackOptions options;
    private final InputProbe probe;
    private final String uid;

    private Tracking(TrackOptions options, InputProbe probe, String uid) {
        this.options = options;
        this.probe = probe;
        this.uid = uid;
    }

    public static Tracking of(TrackOptions options) {
        return new Tracking(options, InputProbe.NONE, "millrace-tracks");
    }

    /** Tells an outage of the source from silence, so that no track ends during one. */
    public Tracking withInputProbe(InputProbe probe) {
        return new Tracking(options, probe, uid);
    }

    /** The uid under which savepoints hold the tracks, {@code millrace-tracks} by default. A second one needs its own. */
    public Tracking withUid(String uid) {
        return new Tracking(options, probe, uid);
    }

    /**
     * Tracks the predictions of {@link Inference#applyToClips}, each at its frame's time.
     *
     * @param camera names a clip's camera; null or the empty name makes each of its frames a failure
     */
    public <T, R extends Trackable> Tracks<ClipFrame<T>, R> applyToClips(
            DataStream<Prediction<ClipFrame<T>, R>> predictions, KeySelector<T, @Nullable String> camera) {
        KeySelector<T, @Nullable String> name = FlinkRuntime.clean(predictions.getExecutionEnvironment(), camera);
        return applyTo(predictions, frame -> name.getKey(frame.clip()), ClipFrame::timestampMs);
    }

    /**
     * Tracks the predictions of {@link Inference#applyTo}.
     *
     * @param camera names a record's camera; null or the empty name makes the record a failure
     * @param time when the picture was taken
     */
    public <T, R extends Trackable> Tracks<T, R> applyTo(
            DataStream<Prediction<T, R>> predictions, KeySelector<T, @Nullable String> camera, TimestampOf<T> time) {
        StreamExecutionEnvironment env = predictions.getExecutionEnvironment();
        TypeInformation<TrackedFrame<R>> frameType =
                TrackedFrame.type(((CompositeType<?>) predictions.getType()).<R>getTypeAt("answer"));
        OutputTag<Prediction<T, R>> failed = new OutputTag<>("millrace-failures", predictions.getType());
        OutputTag<TrackEvent> events = new OutputTag<>("millrace-events", TypeInformation.of(TrackEvent.class));

        SingleOutputStreamOperator<TrackedFrame<R>> answers = predictions
                .process(
                        new FrameExtractor<>(FlinkRuntime.clean(env, camera), FlinkRuntime.clean(env, time), failed),
                        frameType)
                .setParallelism(predictions.getParallelism())
                .name("Drop pixels")
                .uid(uid + "-drop-pixels");
        SingleOutputStreamOperator<TrackedFrame<R>> frames = TrackOperator.applyTo(
                        answers,
                        new AnswerTracking<R>(options),
                        Types.EITHER(frameType, events.getTypeInfo()),
                        options,
                        probe,
                        uid)
                .process(new AnswerTracking.Router<>(events), frameType)
                .name("Split events")
                .uid(uid + "-split-events");
        return new Tracks<>(frames, frames.getSideOutput(events), answers.getSideOutput(failed));
    }
}
