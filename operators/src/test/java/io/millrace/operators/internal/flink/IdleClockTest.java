package io.millrace.operators.internal.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.junit.jupiter.api.Test;

/** With a timeout of 2 s, heartbeats come every 100 ms, and at most 300 ms of a gap count. */
class IdleClockTest {
    private final IdleClock clock = new IdleClock(Duration.ofSeconds(2));

    @Test
    void itKeepsPaceWithSendersWhoseClocksDiffer() {
        for (long ms = 0; ms <= 5000; ms += 100) {
            beat(0, ms);
            beat(1, 70_030 + ms);
        }
        assertThat(clock.nowMs()).isEqualTo(5000);
    }

    @Test
    void itStandsStillWhileOneSenderIsSilent() {
        beat(1, 0);
        for (long ms = 0; ms <= 20_000; ms += 100) {
            beat(0, ms);
        }
        assertThat(clock.nowMs()).isZero();
        beat(1, 20_000);
        assertThat(clock.nowMs()).isEqualTo(300);
    }

    @Test
    void copiesOfAHeartbeatCountOnceAndAMissedOneIsMadeUpFor() {
        for (long ms : new long[] {0, 0, 100, 100, 100, 300, 300}) {
            beat(0, ms);
            beat(1, ms);
        }
        assertThat(clock.nowMs()).isEqualTo(300);
    }

    @Test
    void aSenderWhoseInputHasEndedIsNotWaitedFor() {
        beat(1, IdleClock.FINISHED);
        beat(0, 0);
        beat(0, 100);
        assertThat(clock.nowMs()).isEqualTo(100);
    }

    @Test
    void heartbeatsThatWereInFlightInACheckpointDoNotStopIt() {
        beat(0, 900_000);
        beat(1, IdleClock.FINISHED);
        for (long ms = 0; ms <= 200; ms += 100) {
            beat(1, ms);
            beat(0, ms);
        }
        assertThat(clock.nowMs()).isEqualTo(200);
    }

    @Test
    void aKeyIsNeverIdleBeforeTheTimeout() {
        beat(0, 0);
        beat(1, 0);
        long recordMs = 299;
        long stampMs = clock.nowMs();
        long ms = 200;
        while (stampMs > clock.cutoffMs()) {
            ms += 100;
            beat(0, ms);
            beat(1, ms);
        }
        assertThat(ms - recordMs).isBetween(2000L, 2300L);
    }

    @Test
    void flinksOwnLatencyMarkersAreNoHeartbeats() {
        assertThat(IdleClock.isHeartbeat(new LatencyMarker(0, new OperatorID(1, 2), 0)))
                .isFalse();
        assertThat(IdleClock.isHeartbeat(IdleClock.heartbeat(0, 1, 0))).isTrue();
    }

    private void beat(int sender, long timeMs) {
        clock.advance(IdleClock.heartbeat(sender, 2, timeMs));
    }
}
