package io.millrace.video.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.video.internal.ffmpeg.Packet;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SourceTimelineTest {
    private static final long SECOND_US = 1_000_000;

    private final SourceTimeline camera = new SourceTimeline(0, 20 * SECOND_US);

    @Test
    void theFramesThatACameraDroppedWhileItWasNotReadLeaveTheirGap() {
        arrives(0, 0);
        assertThat(arrives(40, 1)).as("buffered").isEqualTo(1);
        assertThat(arrives(0, 2)).as("buffered").isEqualTo(2);
        assertThat(arrives(0, 40)).isEqualTo(40);
        assertThat(arrives(1, 80)).as("a jump of its clock").isEqualTo(41);
    }

    @Test
    void aClockThatRunsSlowHidesNoJump() {
        for (int second = 0; second < 10_000; second++) {
            camera.elapse(SECOND_US / 200);
            arrives(1, second);
        }
        assertThat(arrives(1, 10_030)).isEqualTo(10_000);
    }

    /** The position in seconds of a frame that is read after a wait. */
    private long arrives(long waitSeconds, long ownSeconds) {
        camera.elapse(waitSeconds * SECOND_US);
        Packet frame = new Packet(new byte[1], ownSeconds * SECOND_US, SECOND_US, 0, Map.of());
        return camera.place(frame).timeUs() / SECOND_US;
    }
}
