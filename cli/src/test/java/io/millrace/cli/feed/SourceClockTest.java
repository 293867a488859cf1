package io.millrace.cli.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.video.internal.source.VideoSegment;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SourceClockTest {
    private final AtomicLong nowMs = new AtomicLong(1_000_000);
    private final SourceClock clock = new SourceClock(nowMs::get);

    @Test
    void aNewConnectionStartsAfterTheLastFrameThoughTheMachinesClockWasSetBack() {
        clock.startBefore(clip(0));
        assertThat(clock.stamp(clip(0))).isEqualTo(998_040);

        nowMs.set(500_000);
        clock.startBefore(clip(0));

        assertThat(clock.stamp(clip(0))).isEqualTo(1_000_001);
        assertThat(clock.stamp(clip(1))).isEqualTo(1_002_001);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.999, 1.001})
    void followsACameraWhoseClockDriftsForADay(double rate) {
        clock.startBefore(clip(0));
        long lastMs = clock.stamp(clip(0));
        for (int n = 1; n < 43_200; n++) {
            nowMs.set(1_000_000 + Math.round(2000 * n * rate));
            clock.follow(clip(n));
            long timestampMs = clock.stamp(clip(n));

            assertThat(timestampMs - lastMs).isBetween(1990L, 2010L);
            assertThat(nowMs.get() - (timestampMs + 1960)).isBetween(-1010L, 1010L);
            lastMs = timestampMs;
        }
    }

    private static VideoSegment clip(int number) {
        return new VideoSegment(new byte[0], 2000L * number, 2000L * number + 1960);
    }
}
