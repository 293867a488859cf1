package io.millrace.operators.internal.flink;

import io.millrace.operators.InputProbe;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;

/**
 * The time that counts towards a keyed operator's idle timeout. It advances only on heartbeats from every subtask
 * before the shuffle, each of which proves that the subtask is running and has caught up with its input. So it stands
 * still during a backlog, an outage of the source, or a pause of any process, and it starts from 0 after a restart.
 *
 * <p>Heartbeats travel as latency markers. Those stay in order with the records, and change neither the stream's type
 * nor its watermarks.
 */
public final class IdleClock {
    /** The upper half of a heartbeat's operator id. The lower half is the sender's parallelism. */
    private static final long HEARTBEAT_TAG = 0x4d696c6c72616365L;

    /** The time in the heartbeat of a subtask whose input has ended. */
    static final long FINISHED = Long.MAX_VALUE;

    private static final long UNSEEN = Long.MIN_VALUE;
    private static final int PERIODS_PER_TIMEOUT = 20;
    private static final long MIN_PERIOD_MS = 10;
    private static final long MAX_PERIOD_MS = 500;

    /** A longer gap between two heartbeats is an outage, of which only this many periods count. */
    private static final int MAX_GAP_PERIODS = 3;

    private final long id = ThreadLocalRandom.current().nextLong();
    private final long timeoutMs;
    private final long maxGapMs;
    private long nowMs;

    /** For each sender, the time in its latest heartbeat. Senders' clocks are never compared with one another. */
    private long[] latestMs = {};

    /** For each sender, the time that it has vouched for and that the clock has not yet advanced by. */
    private long[] creditMs = {};

    public IdleClock(Duration timeout) {
        timeoutMs = timeout.toMillis();
        maxGapMs = MAX_GAP_PERIODS * periodMs(timeout);
    }

    /** Adds the heartbeats to a stream. Key the result, and pass it straight to the operator that has the clock. */
    public static <T> SingleOutputStreamOperator<T> withHeartbeats(
            DataStream<T> records, Duration timeout, InputProbe probe) {
        Optional<ProbedSource> source = ProbedSource.of(records);
        InputProbe chosen =
                probe == InputProbe.NONE ? source.map(ProbedSource::probe).orElse(probe) : probe;
        HeartbeatOperator<T> operator = new HeartbeatOperator<>(
                records.getExecutionEnvironment().clean(chosen),
                periodMs(timeout),
                source.filter(ProbedSource::marksCheckpoints).isPresent());
        return FlinkRuntime.chained(records.transform("Heartbeats", records.getType(), operator))
                .setParallelism(records.getParallelism());
    }

    public static boolean isHeartbeat(LatencyMarker marker) {
        return marker.getOperatorId().getUpperPart() == HEARTBEAT_TAG;
    }

    static LatencyMarker heartbeat(int subtask, int parallelism, long timeMs) {
        return new LatencyMarker(timeMs, new OperatorID(parallelism, HEARTBEAT_TAG), subtask);
    }

    /** Takes a heartbeat, and returns whether the clock advanced. */
    public boolean advance(LatencyMarker heartbeat) {
        int senders = (int) heartbeat.getOperatorId().getLowerPart();
        if (latestMs.length != senders) {
            latestMs = new long[senders];
            creditMs = new long[senders];
            Arrays.fill(latestMs, UNSEEN);
        }
        int sender = heartbeat.getSubtaskIndex();
        long previousMs = latestMs[sender];
        latestMs[sender] = heartbeat.getMarkedTime();
        if (previousMs == UNSEEN || latestMs[sender] <= previousMs || latestMs[sender] == FINISHED) {
            return false;
        }
        creditMs[sender] = Math.min(maxGapMs, creditMs[sender] + latestMs[sender] - previousMs);
        long stepMs = maxGapMs;
        for (int i = 0; i < senders; i++) {
            stepMs = latestMs[i] == FINISHED ? stepMs : Math.min(stepMs, creditMs[i]);
        }
        for (int i = 0; i < senders; i++) {
            creditMs[i] = Math.max(0, creditMs[i] - stepMs);
        }
        nowMs += stepMs;
        return stepMs > 0;
    }

    /** Differs in each run of a subtask. A time that was stored under another id counts as 0. */
    public long id() {
        return id;
    }

    public long nowMs() {
        return nowMs;
    }

    /**
     * A key whose latest record came at or before this time is idle. It allows for the first heartbeat after a record,
     * which also vouches for some time before it.
     */
    public long cutoffMs() {
        return nowMs - maxGapMs - timeoutMs;
    }

    private static long periodMs(Duration timeout) {
        return Math.max(MIN_PERIOD_MS, Math.min(MAX_PERIOD_MS, timeout.toMillis() / PERIODS_PER_TIMEOUT));
    }
}
