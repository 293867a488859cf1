package io.millrace.operators.internal.track;

import io.millrace.engine.track.CameraState;
import io.millrace.operators.internal.flink.StatelessSerializer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Stores a camera's state in its own versioned form. Savepoints name the snapshot's class, so that can never move. */
public final class CameraStateSerializer extends StatelessSerializer<CameraState> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(CameraState state, DataOutputView out) throws IOException {
        state.write(out);
    }

    @Override
    public CameraState deserialize(DataInputView in) throws IOException {
        return CameraState.read(in);
    }

    @Override
    public CameraState copy(CameraState state) {
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            state.write(new DataOutputStream(bytes));
            return CameraState.read(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public CameraState createInstance() {
        return new CameraState();
    }

    @Override
    public boolean isImmutableType() {
        return false;
    }

    @Override
    public TypeSerializerSnapshot<CameraState> snapshotConfiguration() {
        return new Snapshot();
    }

    /** Every release's serializer reads what all earlier ones wrote. */
    public static final class Snapshot extends SimpleTypeSerializerSnapshot<CameraState> {
        public Snapshot() {
            super(CameraStateSerializer::new);
        }
    }
}
