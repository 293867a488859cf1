package io.millrace.operators.internal.track;

import io.millrace.engine.Failure;
import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.operators.Prediction;
import io.millrace.operators.TimestampOf;
import io.millrace.operators.TrackedFrame;
import java.util.ArrayList;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** Leaves the user's record, and so the pixels, behind before the shuffle. Failures go to a side output. */
public final class FrameExtractor<T, R> extends ProcessFunction<Prediction<T, R>, TrackedFrame<R>> {
    public static final Failure NO_CAMERA =
            new Failure(FailureKind.BAD_SEQUENCE, "the record has no key, so it belongs to no camera");

    private static final long serialVersionUID = 1L;

    private final KeySelector<T, @Nullable String> camera;
    private final TimestampOf<T> time;
    private final OutputTag<Prediction<T, R>> failures;

    public FrameExtractor(
            KeySelector<T, @Nullable String> camera, TimestampOf<T> time, OutputTag<Prediction<T, R>> failures) {
        this.camera = camera;
        this.time = time;
        this.failures = failures;
    }

    @Override
    public void processElement(Prediction<T, R> prediction, Context context, Collector<TrackedFrame<R>> frames)
            throws Exception {
        R answer = prediction.answer();
        if (answer == null) {
            context.output(failures, prediction);
            return;
        }
        String name;
        long timestampMs;
        try {
            name = camera.getKey(prediction.record());
            timestampMs = time.from(prediction.record());
        } catch (RecordException e) {
            fail(prediction, e.failure(), context);
            return;
        }
        if (name == null || name.isEmpty()) {
            fail(prediction, NO_CAMERA, context);
        } else {
            frames.collect(new TrackedFrame<>(name, timestampMs, answer, new ArrayList<>(), false));
        }
    }

    private void fail(Prediction<T, R> prediction, Failure failure, Context context) {
        context.output(failures, new Prediction<>(prediction.record(), prediction.model(), null, failure));
    }
}
