package io.millrace.cli.watch;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One open page: what it wants to see, and the messages that wait for it. A slow page loses the oldest frames. */
final class Viewer {
    static final int MAX_WAITING_BYTES = 8 << 20;

    private final int width;
    private final @Nullable String only;
    private final Deque<byte[]> frames = new ArrayDeque<>();
    private final Set<String> served = new HashSet<>();
    private byte @Nullable [] state;
    private long waitingBytes;

    /**
     * @param width that of its pictures, in pixels
     * @param only the camera that it has enlarged, or null if it shows all
     */
    Viewer(int width, @Nullable String only) {
        this.width = width;
        this.only = only;
    }

    /** Zero if it does not show the camera, or has not read what it was sent. */
    synchronized int widthWanted(String camera) {
        return shows(camera) && waitingBytes < MAX_WAITING_BYTES / 2 ? width : 0;
    }

    /** True once for each camera that it shows, since it has no picture of that one yet. */
    synchronized boolean takeRequest(String camera) {
        if (served.size() > 4 * Board.MAX_CAMERAS) {
            served.clear();
        }
        return shows(camera) && served.add(camera);
    }

    synchronized void offerState(byte[] message) {
        state = message;
        notifyAll();
    }

    synchronized void offerFrame(String camera, byte[] message) {
        if (shows(camera)) {
            frames.add(message);
            waitingBytes += message.length;
            while (waitingBytes > MAX_WAITING_BYTES && frames.size() > 1) {
                waitingBytes -= frames.remove().length;
            }
            notifyAll();
        }
    }

    /** Waits for the next message. */
    synchronized byte[] take() throws InterruptedException {
        while (state == null && frames.isEmpty()) {
            wait();
        }
        byte[] message = state == null ? frames.remove() : state;
        waitingBytes -= state == null ? message.length : 0;
        state = null;
        return message;
    }

    private boolean shows(String camera) {
        return only == null || only.equals(camera);
    }
}
