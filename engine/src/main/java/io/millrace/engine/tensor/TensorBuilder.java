package io.millrace.engine.tensor;

import io.millrace.engine.Internal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * Collects the elements of a tensor whose size is not known yet. Numbers are converted as by a cast in C.
 *
 * @hidden
 */
@Internal
public final class TensorBuilder {
    private final DataType type;
    private final List<String> strings = new ArrayList<>();
    private ByteBuffer data = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);

    public TensorBuilder(DataType type) {
        this.type = type;
    }

    public void addLong(long value) {
        Elements.putLong(withRoom(type.bits() / Byte.SIZE), type, value);
    }

    public void addDouble(double value) {
        Elements.putDouble(withRoom(type.bits() / Byte.SIZE), type, value);
    }

    public void addString(String value) {
        strings.add(value);
    }

    public void addAll(TensorBuilder other) {
        withRoom(other.data.position()).put(other.data.array(), 0, other.data.position());
        strings.addAll(other.strings);
    }

    public int count() {
        return strings.size() + data.position() / (type.bits() / Byte.SIZE);
    }

    /** The tensor. Nothing may be added afterwards. */
    public Tensor build(long... shape) {
        return type == DataType.STRING ? Tensor.ofStrings(strings, shape) : Tensor.wrap(type, data.flip(), shape);
    }

    private ByteBuffer withRoom(int bytes) {
        if (data.remaining() < bytes) {
            int capacity = Math.max(data.position() + bytes, data.capacity() / 2 * 3 + 32);
            data = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN).put(data.flip());
        }
        return data;
    }
}
