package io.millrace.operators.internal.track;

import io.millrace.engine.task.detect.Trackable;
import io.millrace.engine.track.CameraState;
import io.millrace.engine.track.TrackEvent;
import io.millrace.engine.track.TrackOptions;
import io.millrace.engine.track.TrackUpdate;
import io.millrace.engine.track.Tracker;
import io.millrace.operators.TrackedFrame;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.types.Either;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/** Tracks a task's own answers. A frame comes in with no objects, and goes out with them. */
public record AnswerTracking<R extends Trackable>(TrackOptions options)
        implements TrackFunction<TrackedFrame<R>, Either<TrackedFrame<R>, TrackEvent>> {
    @Override
    public String key(TrackedFrame<R> frame) {
        return frame.camera();
    }

    @Override
    public Tracked<Either<TrackedFrame<R>, TrackEvent>> track(TrackedFrame<R> frame, String camera, CameraState state) {
        TrackUpdate update = new Tracker(options, camera, state).update(frame.timestampMs(), frame.answer());
        return new Tracked<>(
                Either.Left(new TrackedFrame<>(
                        camera, frame.timestampMs(), frame.answer(), update.objects(), update.late())),
                update);
    }

    @Override
    public Either<TrackedFrame<R>, TrackEvent> event(String key, TrackEvent event) {
        return Either.Right(event);
    }

    /** Passes the frames on, and the events to a side output. */
    public static final class Router<F> extends ProcessFunction<Either<F, TrackEvent>, F> {
        private static final long serialVersionUID = 1L;

        private final OutputTag<TrackEvent> events;

        public Router(OutputTag<TrackEvent> events) {
            this.events = events;
        }

        @Override
        public void processElement(Either<F, TrackEvent> output, Context context, Collector<F> frames) {
            if (output.isLeft()) {
                frames.collect(output.left());
            } else {
                context.output(events, output.right());
            }
        }
    }
}
