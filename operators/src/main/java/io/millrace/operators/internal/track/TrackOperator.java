package io.millrace.operators.internal.track;

import io.millrace.engine.track.CameraState;
import io.millrace.engine.track.TrackEvent;
import io.millrace.engine.track.TrackOptions;
import io.millrace.engine.track.TrackUpdate;
import io.millrace.engine.track.Tracker;
import io.millrace.operators.InputProbe;
import io.millrace.operators.internal.NamedCounters;
import io.millrace.operators.internal.flink.IdleClock;
import io.millrace.operators.internal.flink.KeyedBatchingOperator;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/**
 * Keeps each camera's {@link CameraState} in keyed state, and ends its tracks when it goes silent or the input ends. No
 * wall-clock time is stored or emitted, so a replay gives the same output. The state's name never changes.
 */
@SuppressWarnings("NullAway.Init")
public final class TrackOperator<T, O> extends KeyedBatchingOperator<T, O, TrackFunction<T, O>> {
    private static final long serialVersionUID = 1L;

    /** Keys may be endless, as the names of files are. */
    private static final int MAX_SILENT_CAMERAS = 10_000;

    private final TrackOptions options;
    private final ValueStateDescriptor<CameraState> descriptor =
            new ValueStateDescriptor<>("millrace-tracks", new CameraStateSerializer());

    private transient ValueState<CameraState> states;

    /** The idle clock's time at each active camera's latest frame, oldest first. A restore starts them all at 0. */
    private transient Map<String, Long> heardMs;

    private transient AtomicLong openTracks;
    private transient Counter lateFrames;
    private transient EventMetrics events;
    private transient NamedCounters detections;

    /** The cameras that have gone silent, and not come back. */
    private transient Set<String> silentCameras;

    private TrackOperator(TrackFunction<T, O> function, TrackOptions options) {
        super(function, 1, Duration.ZERO, options.idleTimeout());
        this.options = options;
    }

    /** Keys the records by camera, and tracks them in an operator with this uid. */
    public static <T, O> SingleOutputStreamOperator<O> applyTo(
            DataStream<T> records,
            TrackFunction<T, O> function,
            TypeInformation<O> outputType,
            TrackOptions options,
            InputProbe probe,
            String uid) {
        if (records.getExecutionEnvironment().getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
                != RuntimeExecutionMode.STREAMING) {
            throw new IllegalArgumentException(
                    "tracking needs execution.runtime-mode STREAMING, which keeps frames in order");
        }
        // An unaligned checkpoint stores the records in flight under the last operator before the shuffle.
        return IdleClock.withHeartbeats(records, options.idleTimeout(), probe)
                .uid(uid + "-heartbeats")
                .keyBy(function::key, Types.STRING)
                .transform("Millrace tracks", outputType, new TrackOperator<>(function, options))
                .uid(uid);
    }

    @Override
    public void open() throws Exception {
        super.open();
        states = context().getState(descriptor);
        heardMs = new LinkedHashMap<>(16, 0.75f, true);
        silentCameras = ConcurrentHashMap.newKeySet();
        openTracks = new AtomicLong();
        for (String key : keysOf(descriptor)) {
            CameraState state = stateOf(key);
            if (state.isActive()) {
                heardMs.put(key, 0L);
                openTracks.addAndGet(state.openTracks());
            } else {
                markSilent(key);
            }
        }
        MetricGroup metrics = context().getMetricGroup().addGroup("millrace");
        lateFrames = metrics.counter("numLateFrames");
        events = new EventMetrics(metrics);
        detections = NamedCounters.detections(metrics);
        metrics.gauge("openTracks", openTracks::get);
        metrics.gauge("activeCameras", heardMs::size);
        metrics.gauge("silentCameras", silentCameras::size);
    }

    @Override
    protected List<List<O>> answer(List<T> records, long[] timestampsMs) throws IOException {
        List<List<O>> outputs = new ArrayList<>();
        for (T record : records) {
            outputs.add(track(record));
        }
        return outputs;
    }

    @Override
    protected void onClockAdvanced() throws IOException {
        finishUpTo(clock().cutoffMs());
    }

    @Override
    protected void onEndOfInput() throws IOException {
        finishUpTo(Long.MAX_VALUE);
    }

    private List<O> track(T record) throws IOException {
        String key = userFunction.key(record);
        CameraState state = stateOf(key);
        int openBefore = state.openTracks();
        TrackFunction.Tracked<O> tracked = userFunction.track(record, userFunction.camera(key), state);
        List<O> outputs = new ArrayList<>(List.of(tracked.output()));
        TrackUpdate update = tracked.update();
        if (update != null) {
            states.update(state);
            heardMs.put(key, clock().nowMs());
            openTracks.addAndGet(state.openTracks() - openBefore);
            lateFrames.inc(update.late() ? 1 : 0);
            silentCameras.remove(key);
            if (userFunction.countsDetections()) {
                update.objects()
                        .forEach(object ->
                                detections.of(object.detection().label()).inc());
            }
            update.events().forEach(events::count);
            update.events().forEach(event -> outputs.add(userFunction.event(key, event)));
        }
        return outputs;
    }

    /** Ends the tracks of the cameras whose latest frame came at or before this time. */
    private void finishUpTo(long cutoffMs) throws IOException {
        List<String> silent = heardMs.entrySet().stream()
                .takeWhile(camera -> camera.getValue() <= cutoffMs)
                .map(Map.Entry::getKey)
                .toList();
        for (String key : silent) {
            heardMs.remove(key);
            markSilent(key);
            CameraState state = stateOf(key);
            openTracks.addAndGet(-state.openTracks());
            List<TrackEvent> last = new Tracker(options, userFunction.camera(key), state).finish();
            states.update(state.isEmpty() ? null : state);
            last.forEach(events::count);
            last.forEach(event -> emit(userFunction.event(key, event), event.timestampMs()));
        }
    }

    private void markSilent(String key) {
        if (silentCameras.size() < MAX_SILENT_CAMERAS) {
            silentCameras.add(key);
        }
    }

    /** Makes a key the current one, and gives its state. */
    private CameraState stateOf(String key) throws IOException {
        setCurrentKey(key);
        return Objects.requireNonNullElseGet(states.value(), CameraState::new);
    }
}
