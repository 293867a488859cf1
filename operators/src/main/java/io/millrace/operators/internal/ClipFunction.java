package io.millrace.operators.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.RecordException;
import io.millrace.engine.task.Outcome;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.video.ClipPredictor;
import io.millrace.engine.video.FrameOutcome;
import io.millrace.engine.video.VideoOptions;
import io.millrace.operators.BytesOf;
import io.millrace.operators.ClipFrame;
import io.millrace.operators.Prediction;
import io.millrace.operators.TimestampOf;
import io.millrace.operators.internal.flink.Timestamps;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.metrics.Counter;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Runs a picture task on each clip's frames, all with one version of the model. Nothing is emitted until the whole clip
 * is done, so that one which turns out to be damaged gives only its failure. In the metrics, each frame is a record.
 */
public final class ClipFunction<T, R> extends RichFlatMapFunction<T, Prediction<ClipFrame<T>, R>> {
    private static final long serialVersionUID = 1L;

    private final ModelHandle handle;
    private final PictureTask<R> task;
    private final VideoOptions video;
    private final BytesOf<T> bytes;
    private final TimestampOf<T> start;
    private transient @Nullable ModelVersions<ClipPredictor<R>> versions;
    private transient RecordMetrics metrics;
    private transient Counter clips;
    private transient SkipMetrics skips;

    public ClipFunction(
            ModelHandle handle, PictureTask<R> task, VideoOptions video, BytesOf<T> bytes, TimestampOf<T> start) {
        this.handle = handle;
        this.task = task;
        this.video = video;
        this.bytes = bytes;
        this.start = start;
    }

    public static <R> ModelHandle.Opener<ClipPredictor<R>> opener(PictureTask<R> task, VideoOptions video) {
        return (context, leases) -> ClipPredictor.open(task, video, context, leases);
    }

    @Override
    public void open(OpenContext context) {
        Slot slot = Slot.of(getRuntimeContext());
        metrics = new RecordMetrics(slot.metrics());
        clips = slot.metrics().counter("numClips");
        skips = new SkipMetrics(slot.metrics());
        versions = new ModelVersions<>(handle, slot, opener(task, video));
    }

    @Override
    public void flatMap(T clip, Collector<Prediction<ClipFrame<T>, R>> out) {
        clips.inc();
        for (Prediction<ClipFrame<T>, R> prediction : predict(clip)) {
            if (prediction.failed()) {
                out.collect(prediction);
            } else {
                Timestamps.collect(out, prediction, prediction.record().timestampMs());
            }
        }
    }

    @Override
    public void close() {
        if (versions != null) {
            versions.close();
        }
    }

    private List<Prediction<ClipFrame<T>, R>> predict(T clip) {
        try (ModelVersions<ClipPredictor<R>>.Pin pin = requireNonNull(versions).pin()) {
            ClipPredictor<R> predictor = pin.current().instance();
            long startMs = 0;
            try {
                startMs = start.from(clip);
                return predictions(clip, predictor.modelId(), predictor.predict(bytes.from(clip), startMs));
            } catch (RecordException e) {
                metrics.record(new Outcome<>(null, e.failure(), 0, 0, 0));
                ClipFrame<T> whole = new ClipFrame<>(clip, startMs, 0, 0, 0, 0, 0);
                return List.of(new Prediction<>(whole, predictor.modelId(), null, e.failure()));
            }
        }
    }

    private List<Prediction<ClipFrame<T>, R>> predictions(T clip, String modelId, List<FrameOutcome<R>> frames) {
        List<Prediction<ClipFrame<T>, R>> predictions = new ArrayList<>();
        for (FrameOutcome<R> frame : frames) {
            metrics.record(frame.outcome());
            skips.record(frame.runShare());
            ClipFrame<T> taken = new ClipFrame<>(
                    clip,
                    frame.timestampMs(),
                    predictions.size(),
                    frames.size(),
                    frame.width(),
                    frame.height(),
                    frame.runShare());
            predictions.add(new Prediction<>(taken, modelId, frame.answer(), null));
        }
        return predictions;
    }
}
