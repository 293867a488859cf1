package io.millrace.operators.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.operators.internal.flink.StatelessSerializer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Writes ONNX's type code, the rank, the lengths and the elements, a string as its length and its UTF-8. Savepoints hold this layout and this class's name. */
public final class TensorSerializer extends StatelessSerializer<Tensor> {
    public static final TensorSerializer INSTANCE = new TensorSerializer();
    private static final long serialVersionUID = 1L;

    private TensorSerializer() {}

    @Override
    public boolean isImmutableType() {
        return true;
    }

    @Override
    public Tensor createInstance() {
        return Tensor.zeros(DataType.FLOAT32, 0);
    }

    @Override
    public Tensor copy(Tensor from) {
        return from;
    }

    @Override
    public void serialize(Tensor tensor, DataOutputView target) throws IOException {
        target.writeByte(tensor.type().onnxCode());
        target.writeInt(tensor.rank());
        for (long length : tensor.shape()) {
            target.writeLong(length);
        }
        if (tensor.type() == DataType.STRING) {
            for (String string : tensor.strings()) {
                byte[] utf8 = string.getBytes(UTF_8);
                target.writeInt(utf8.length);
                target.write(utf8);
            }
            return;
        }
        byte[] elements = new byte[tensor.sizeBytes()];
        tensor.bytes().get(elements);
        target.write(elements);
    }

    @Override
    public Tensor deserialize(DataInputView source) throws IOException {
        DataType type = DataType.ofOnnxCode(source.readByte());
        long[] shape = new long[source.readInt()];
        for (int axis = 0; axis < shape.length; axis++) {
            shape[axis] = source.readLong();
        }
        if (type == DataType.STRING) {
            List<String> strings = new ArrayList<>();
            for (long left = DataType.UINT8.sizeBytes(shape); left > 0; left--) {
                byte[] utf8 = new byte[source.readInt()];
                source.readFully(utf8);
                strings.add(new String(utf8, UTF_8));
            }
            return Tensor.ofStrings(strings, shape);
        }
        byte[] elements = new byte[Math.toIntExact(type.sizeBytes(shape))];
        source.readFully(elements);
        return Tensor.wrap(type, ByteBuffer.wrap(elements), shape);
    }

    @Override
    public TypeSerializerSnapshot<Tensor> snapshotConfiguration() {
        return new Snapshot();
    }

    /** Flink makes it by reflection. */
    public static final class Snapshot extends SimpleTypeSerializerSnapshot<Tensor> {
        public Snapshot() {
            super(() -> INSTANCE);
        }
    }
}
