package io.millrace.operators.internal.flink;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * A batching operator on a stream that is keyed by strings, whose keys can go idle. Its input comes from
 * {@link IdleClock#withHeartbeats}.
 */
@SuppressWarnings("NullAway.Init")
public abstract class KeyedBatchingOperator<T, O, F extends Function> extends BatchingOperator<T, O, F>
        implements BoundedOneInput {
    private static final long serialVersionUID = 1L;

    private final Duration idleTimeout;

    private transient IdleClock clock;
    private transient long watermarkMs;
    private transient boolean holdsFinalWatermark;

    protected KeyedBatchingOperator(F function, int batchSize, Duration batchWait, Duration idleTimeout) {
        super(function, batchSize, batchWait);
        this.idleTimeout = idleTimeout;
    }

    /** Ends what has become idle. No records are waiting in the batch. */
    protected abstract void onClockAdvanced() throws Exception;

    /** Ends what is still open when a bounded input ends, before the final watermark. */
    protected abstract void onEndOfInput() throws Exception;

    @Override
    public void open() throws Exception {
        super.open();
        clock = new IdleClock(idleTimeout);
        watermarkMs = Long.MIN_VALUE;
    }

    @Override
    public final void processLatencyMarker(LatencyMarker marker) throws Exception {
        if (!IdleClock.isHeartbeat(marker)) {
            super.processLatencyMarker(marker);
        } else if (clock.advance(marker)) {
            flush();
            onClockAdvanced();
        }
    }

    /** The final watermark comes before the end of the input, and would make all that is emitted there late. */
    @Override
    public final void processWatermark(Watermark watermark) throws Exception {
        if (watermark.equals(Watermark.MAX_WATERMARK)) {
            holdsFinalWatermark = true;
        } else {
            watermarkMs = watermark.getTimestamp();
            super.processWatermark(watermark);
        }
    }

    @Override
    public final void endInput() throws Exception {
        flush();
        onEndOfInput();
        if (holdsFinalWatermark) {
            super.processWatermark(Watermark.MAX_WATERMARK);
        }
    }

    /** The runtime context under its public type. */
    protected final RuntimeContext context() {
        return getRuntimeContext();
    }

    protected final IdleClock clock() {
        return clock;
    }

    /**
     * Emits a value that no input record caused. A timestamp that the watermark has passed is moved to just after it,
     * so that windows do not drop the value. {@link #NO_TIMESTAMP} becomes that time too, or the present on a stream
     * without watermarks.
     */
    protected final void emit(O value, long timestampMs) {
        boolean hasEventTime = timestampMs != NO_TIMESTAMP || watermarkMs != Long.MIN_VALUE;
        output.collect(new StreamRecord<>(
                value,
                hasEventTime
                        ? Math.max(timestampMs, watermarkMs + 1)
                        : getProcessingTimeService().getCurrentProcessingTime()));
    }

    /** Returns a record's key, and makes it the current one. */
    protected final String keyOf(T record) throws Exception {
        setKeyContextElement1(new StreamRecord<>(record));
        return (String) getCurrentKey();
    }

    /** This subtask's keys that have a value in a state. */
    protected final List<String> keysOf(StateDescriptor<?, ?> state) {
        try (Stream<String> keys =
                this.<String>getKeyedStateBackend().getKeys(state.getName(), VoidNamespace.INSTANCE)) {
            return keys.toList();
        }
    }

    /** Whether keyed state is kept as objects on the heap, and not serialized as in RocksDB. */
    protected final boolean isStateOnHeap() {
        return !getKeyedStateBackend().isSafeToReuseKVState();
    }

    /** Lets restored timers of this name fire with no effect. Unclaimed, they would stay in every later checkpoint. */
    protected final void discardTimers(String name) {
        getInternalTimerService(name, VoidNamespaceSerializer.INSTANCE, new Triggerable<String, VoidNamespace>() {
            @Override
            public void onEventTime(InternalTimer<String, VoidNamespace> timer) {}

            @Override
            public void onProcessingTime(InternalTimer<String, VoidNamespace> timer) {}
        });
    }
}
