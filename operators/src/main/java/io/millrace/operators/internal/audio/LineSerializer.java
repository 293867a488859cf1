package io.millrace.operators.internal.audio;

import io.millrace.engine.task.audio.AudioState;
import io.millrace.operators.internal.flink.StatelessSerializer;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;

/**
 * Serializes an {@link AudioKeyState}, with the format's version first. It writes the newest version and reads every
 * one. Savepoints hold the name of the nested snapshot class, so this class cannot be renamed or moved.
 *
 * <p>Version 1 has no chunk histories, and has a time on the idle clock where version 2 has the timestamp.
 */
public final class LineSerializer extends StatelessSerializer<AudioKeyState> {
    private static final long serialVersionUID = 1L;
    private static final int VERSION = 2;

    @Override
    public void serialize(AudioKeyState state, DataOutputView out) throws IOException {
        out.writeByte(VERSION);
        out.writeLong(state.clockId());
        Utterance current = state.current();
        out.writeBoolean(current != null);
        if (current != null) {
            write(current, out);
        }
        out.writeInt(state.ended().size());
        for (Map.Entry<Long, AudioKeyState.Ended> ended : state.ended().entrySet()) {
            out.writeLong(ended.getKey());
            out.writeLong(ended.getValue().timeMs());
            write(ended.getValue().history(), out);
        }
    }

    @Override
    public AudioKeyState deserialize(DataInputView in) throws IOException {
        int version = in.readUnsignedByte();
        if (version > VERSION) {
            throw new IOException("audio state of version " + version + " needs a later release of Millrace");
        }
        long clockId = in.readLong();
        Utterance current = in.readBoolean() ? readUtterance(in, version) : null;
        Map<Long, AudioKeyState.Ended> ended = new LinkedHashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            long idHash = in.readLong();
            long timeMs = in.readLong();
            ended.put(idHash, new AudioKeyState.Ended(timeMs, version == 1 ? assumedHistory(idHash) : readHistory(in)));
        }
        return new AudioKeyState(clockId, current, ended);
    }

    /**
     * Version 1 did not keep an ended utterance's length. Its ids had to be unique, so a first chunk with the same id is
     * a repeat. Any other chunk may be new.
     */
    private static ChunkHistory assumedHistory(long idHash) {
        return new ChunkHistory(idHash == AudioKeyState.NO_ID_HASH ? 0 : 1, new long[0]);
    }

    private static void write(Utterance utterance, DataOutputView out) throws IOException {
        StringValue.writeString(utterance.id(), out);
        out.writeLong(utterance.version());
        out.writeUTF(utterance.modelId());
        out.writeInt(utterance.sampleRate());
        out.writeLong(utterance.nextSeq());
        out.writeLong(utterance.nextSample());
        AudioState state = utterance.state();
        out.writeBoolean(state != null);
        if (state != null) {
            byte[] bytes = state.toBytes();
            out.writeInt(bytes.length);
            out.write(bytes);
        }
        out.writeLong(utterance.timestampMs());
        write(utterance.history(), out);
    }

    private static Utterance readUtterance(DataInputView in, int version) throws IOException {
        String id = StringValue.readString(in);
        long modelVersion = in.readLong();
        String modelId = in.readUTF();
        int sampleRate = in.readInt();
        long nextSeq = in.readLong();
        long nextSample = in.readLong();
        AudioState state = in.readBoolean() ? readModelState(in) : null;
        long timestampMs = in.readLong();
        ChunkHistory history;
        if (version == 1) {
            // Version 1 also counted a failed utterance's refused chunks, so its numbers prove nothing.
            history = new ChunkHistory(state == null ? 0 : nextSeq, new long[0]);
            timestampMs = Long.MIN_VALUE;
        } else {
            history = readHistory(in);
        }
        return new Utterance(id, modelVersion, modelId, sampleRate, nextSeq, nextSample, state, timestampMs, history);
    }

    private static AudioState readModelState(DataInputView in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return AudioState.fromBytes(bytes);
    }

    private static void write(ChunkHistory history, DataOutputView out) throws IOException {
        out.writeLong(history.uncheckedChunks());
        out.writeInt(history.fingerprints().length);
        for (long fingerprint : history.fingerprints()) {
            out.writeLong(fingerprint);
        }
    }

    private static ChunkHistory readHistory(DataInputView in) throws IOException {
        long uncheckedChunks = in.readLong();
        long[] fingerprints = new long[in.readInt()];
        for (int i = 0; i < fingerprints.length; i++) {
            fingerprints[i] = in.readLong();
        }
        return new ChunkHistory(uncheckedChunks, fingerprints);
    }

    @Override
    public AudioKeyState createInstance() {
        return new AudioKeyState(0, null, Map.of());
    }

    @Override
    public boolean isImmutableType() {
        return false;
    }

    @Override
    public AudioKeyState copy(AudioKeyState state) {
        return new AudioKeyState(state.clockId(), state.current(), state.ended());
    }

    @Override
    public TypeSerializerSnapshot<AudioKeyState> snapshotConfiguration() {
        return new Snapshot();
    }

    /** Always compatible, because the serializer reads every earlier version. */
    public static final class Snapshot extends SimpleTypeSerializerSnapshot<AudioKeyState> {
        public Snapshot() {
            super(LineSerializer::new);
        }
    }
}
