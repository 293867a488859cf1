package io.millrace.video.internal.source;

import io.millrace.video.internal.ffmpeg.Packet;
import java.util.ArrayList;
import java.util.List;

/** Packets in decoding order from a key frame on, with their size and their span of time. */
final class PacketRun {
    private final List<Packet> packets = new ArrayList<>();
    private long bytes;
    private long lastMs = Long.MIN_VALUE;

    void add(Packet packet) {
        packets.add(packet);
        bytes += packet.data().length;
        lastMs = Math.max(lastMs, packet.timeUs() / 1000);
    }

    /** Empties the run, and returns what it held. */
    List<Packet> take() {
        List<Packet> taken = List.copyOf(packets);
        packets.clear();
        bytes = 0;
        lastMs = Long.MIN_VALUE;
        return taken;
    }

    boolean isEmpty() {
        return packets.isEmpty();
    }

    int count() {
        return packets.size();
    }

    long bytes() {
        return bytes;
    }

    /** The key frame's position. */
    long firstMs() {
        return packets.get(0).timeUs() / 1000;
    }

    long lastMs() {
        return lastMs;
    }
}
