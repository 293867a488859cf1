package io.millrace.engine.task.audio;

import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.chunked.state.ChunkState;
import io.millrace.engine.tensor.Npy;
import io.millrace.engine.tensor.Tensor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** A model's state in the middle of one utterance. It is immutable, and only the model that made it can continue it. */
public final class AudioState {
    private static final int VERSION = 1;
    private static final Limits ANY_SIZE = new Limits(1 << 30, 1, 1 << 30, Limits.DEFAULT.maxNesting());

    private final String modelId;
    private final String layout;
    private final ChunkState contents;

    AudioState(String modelId, String layout, ChunkState contents) {
        this.modelId = modelId;
        this.layout = layout;
        this.contents = contents;
    }

    /**
     * Reads what {@link #toBytes} wrote, in this release or an earlier one.
     *
     * @throws IOException if the bytes are cut short, or are from a later release
     */
    public static AudioState fromBytes(byte[] bytes) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        int version = in.readUnsignedByte();
        if (version != VERSION) {
            throw new IOException("audio state of version " + version + " needs a later release of Millrace");
        }
        String modelId = in.readUTF();
        String layout = in.readUTF();
        long steps = in.readLong();
        List<Tensor> buffers = new ArrayList<>();
        try {
            for (int left = in.readInt(); left > 0; left--) {
                buffers.add(Npy.read(in.readNBytes(Math.max(0, in.readInt())), ANY_SIZE));
            }
        } catch (RecordException e) {
            throw new IOException("the audio state is damaged: " + e.getMessage(), e);
        }
        return new AudioState(modelId, layout, new ChunkState(steps, buffers));
    }

    public byte[] toBytes() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeByte(VERSION);
            out.writeUTF(modelId);
            out.writeUTF(layout);
            out.writeLong(contents.steps());
            out.writeInt(contents.buffers().size());
            for (Tensor buffer : contents.buffers()) {
                byte[] array = Npy.write(buffer);
                out.writeInt(array.length);
                out.write(array);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** The {@link Model#id} of the model that made it. */
    public String modelId() {
        return modelId;
    }

    /** The size of the tensors that it holds. */
    public long sizeBytes() {
        return contents.buffers().stream().mapToLong(Tensor::sizeBytes).sum();
    }

    String layout() {
        return layout;
    }

    ChunkState contents() {
        return contents;
    }
}
