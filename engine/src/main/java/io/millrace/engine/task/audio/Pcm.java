package io.millrace.engine.task.audio;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;

/** The PCM encodings of samples. Both are little-endian. */
public enum Pcm {
    /** 16-bit integers. A sample past full scale is clipped. */
    S16LE(Short.BYTES),
    /** 32-bit floats, as the model gave them. */
    F32LE(Float.BYTES);

    private static final float FULL_SCALE = 32768;

    private final int sampleBytes;

    Pcm(int sampleBytes) {
        this.sampleBytes = sampleBytes;
    }

    public int sampleBytes() {
        return sampleBytes;
    }

    /** The spelling in job files and headers, such as {@code s16le}. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The samples from {@code from} up to, but not including, {@code to}. */
    public byte[] encode(float[] samples, int from, int to) {
        ByteBuffer bytes = ByteBuffer.allocate((to - from) * sampleBytes).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = from; i < to; i++) {
            if (this == F32LE) {
                bytes.putFloat(samples[i]);
            } else {
                bytes.putShort((short)
                        Math.max(Short.MIN_VALUE, Math.min(Short.MAX_VALUE, Math.round(samples[i] * FULL_SCALE))));
            }
        }
        return bytes.array();
    }
}
