package io.millrace.engine.track;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * All that a {@link Tracker} remembers of one camera. It holds no options, so those may differ when it is read back.
 * The stored form starts with its version. A change takes a new version, and keeps a reader for each older one.
 */
public final class CameraState {
    static final long NEVER = Long.MIN_VALUE;

    private static final int VERSION = 1;

    /** Oldest first. */
    final List<Track> tracks = new ArrayList<>();

    long lastId;
    long lastFrameMs = NEVER;
    int width;
    int height;

    /** The time of the latest frame, if it was late. */
    long lastLateMs = NEVER;

    /** How much video the late frames have covered since the last one in order. */
    long lateForMs;

    /** Whether it has had a frame since it was made or finished. If not, it holds only the last id. */
    public boolean isActive() {
        return lastFrameMs != NEVER;
    }

    /** Whether there is nothing to remember: it is not active, and has never given out an id. */
    public boolean isEmpty() {
        return !isActive() && lastId == 0;
    }

    /** The number of tracks that have an id and have not ended. */
    public int openTracks() {
        return (int) tracks.stream().filter(Track::isConfirmed).count();
    }

    public void write(DataOutput out) throws IOException {
        out.writeByte(VERSION);
        out.writeLong(lastId);
        out.writeBoolean(isActive());
        if (isActive()) {
            out.writeLong(lastFrameMs);
            out.writeLong(lastLateMs);
            if (lastLateMs != NEVER) {
                out.writeLong(lateForMs);
            }
            out.writeInt(width);
            out.writeInt(height);
            out.writeInt(tracks.size());
            for (Track track : tracks) {
                track.write(out);
            }
        }
    }

    public static CameraState read(DataInput in) throws IOException {
        int version = in.readUnsignedByte();
        if (version != VERSION) {
            throw new IOException("tracks of version " + version + " need a later release of Millrace");
        }
        CameraState state = new CameraState();
        state.lastId = in.readLong();
        if (in.readBoolean()) {
            state.lastFrameMs = in.readLong();
            state.lastLateMs = in.readLong();
            state.lateForMs = state.lastLateMs == NEVER ? 0 : in.readLong();
            state.width = in.readInt();
            state.height = in.readInt();
            for (int left = in.readInt(); left > 0; left--) {
                state.tracks.add(new Track(in));
            }
        }
        return state;
    }

    /** Unlike {@link DataOutput#writeUTF}, this takes text of any length. */
    static void writeText(String text, DataOutput out) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    static String readText(DataInput in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return new String(bytes, UTF_8);
    }
}
