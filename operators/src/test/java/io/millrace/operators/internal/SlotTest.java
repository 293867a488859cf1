package io.millrace.operators.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Limits;
import org.junit.jupiter.api.Test;

class SlotTest {
    private static final long MIB = 1 << 20;

    @Test
    void aLargeSlotKeepsTheLimits() {
        assertThat(Slot.fitLimits(Limits.DEFAULT, 8192 * MIB, 1024 * MIB, 1)).isEqualTo(Limits.DEFAULT);
    }

    @Test
    void aSmallSlotLowersThemToWhatItsHeapAndDirectMemoryHold() {
        Limits lowered = Slot.fitLimits(Limits.DEFAULT, 128 * MIB, 16 * MIB, 2);

        assertThat(lowered.maxRecordBytes()).isEqualTo(8 * MIB);
        assertThat(lowered.maxTensorBytes()).isBetween(4 * MIB, 5 * MIB);
        assertThat(lowered.maxPixels()).isBetween(1920L * 1080, 64 * MIB / 3);
    }
}
