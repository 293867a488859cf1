package io.millrace.operators.internal.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.InputProbe;
import org.apache.flink.runtime.metrics.TimerGauge;
import org.apache.flink.runtime.metrics.groups.UnregisteredMetricGroups;
import org.apache.flink.runtime.operators.testutils.MockEnvironment;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class HeartbeatOperatorTest {
    private final MockEnvironment task = MockEnvironment.builder()
            .setMetricGroup(UnregisteredMetricGroups.createUnregisteredTaskMetricGroup())
            .build();
    private final TimerGauge idleTime = task.getMetricGroup().getIOMetricGroup().getIdleTimeMsPerSecond();
    private OneInputStreamOperatorTestHarness<String, String> harness;

    @BeforeEach
    void open() throws Exception {
        harness = new OneInputStreamOperatorTestHarness<>(
                new HeartbeatOperator<String>(InputProbe.NONE, 10, false), task);
        harness.open();
    }

    @AfterEach
    void close() throws Exception {
        harness.close();
        task.close();
    }

    @Test
    void aTaskThatNeverWaitsForInputSendsNone() throws Exception {
        assertThat(sendsWithin(20)).isFalse();
        idleTime.markStart();
        assertThat(sendsWithin(Integer.MAX_VALUE)).isTrue();
    }

    @Test
    void noneIsSentWhileTheSourceReportsABacklog() throws Exception {
        idleTime.markStart();
        harness.processRecordAttributes(new RecordAttributes(true));
        assertThat(sendsWithin(20)).isFalse();
        harness.processRecordAttributes(new RecordAttributes(false));
        assertThat(sendsWithin(Integer.MAX_VALUE)).isTrue();
    }

    @Test
    void theEndOfTheInputIsAnnounced() throws Exception {
        harness.getOperator().finish();
        assertThat(harness.getOutput()).containsExactly(IdleClock.heartbeat(0, 1, IdleClock.FINISHED));
    }

    private boolean sendsWithin(int periods) throws Exception {
        for (int period = 0; period < periods && harness.getOutput().isEmpty(); period++) {
            harness.setProcessingTime(harness.getProcessingTime() + 10);
            Thread.sleep(2);
        }
        return harness.getOutput().peek() instanceof LatencyMarker marker && IdleClock.isHeartbeat(marker);
    }
}
