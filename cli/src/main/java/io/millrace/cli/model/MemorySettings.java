package io.millrace.cli.model;

import io.millrace.engine.Model;
import io.millrace.engine.internal.analysis.Cost;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** Flink's memory settings for a TaskManager whose slots each hold one copy of a model. */
final class MemorySettings {
    private static final long MIB = 1 << 20;

    /** The runtime's own code and tables, which all slots share. */
    private static final long RUNTIME_MIB = 32;

    /** Room for Kafka's buffers, and for a picture of 10 megapixels. */
    private static final long HEAP_PER_SLOT_MIB = 256;

    /** FFmpeg's code, which all slots share. */
    private static final long FFMPEG_MIB = 24;

    /** A decoder with the 16 reference frames that H.264 allows. Most cameras use one to four, and take under half. */
    private static final long DECODER_BYTES_PER_PIXEL = 40;

    private MemorySettings() {}

    /** The memory outside the heap that a slot's engine holds, with its input buffer. */
    static long slotBytes(Model model, Cost cost) {
        return cost.nativeBytes()
                + model.inputs().stream()
                        .mapToLong(input -> input.type()
                                .sizeBytes(Arrays.stream(input.shape())
                                        .map(Math::abs)
                                        .toArray()))
                        .sum();
    }

    /** The memory outside the heap that a slot holds while it decodes a clip. */
    static long decoderBytes(long framePixels) {
        return DECODER_BYTES_PER_PIXEL * framePixels;
    }

    static Map<String, String> settings(long slotBytes, int slots, boolean video) {
        long sharedMib = RUNTIME_MIB + (video ? FFMPEG_MIB : 0);
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("taskmanager.numberOfTaskSlots", Integer.toString(slots));
        settings.put("taskmanager.memory.task.heap.size", slots * HEAP_PER_SLOT_MIB + "m");
        settings.put("taskmanager.memory.task.off-heap.size", (sharedMib + (slots * slotBytes + MIB - 1) / MIB) + "m");
        // Only RocksDB uses managed memory.
        settings.put("taskmanager.memory.managed.size", "0m");
        return settings;
    }
}
