package io.millrace.operators.internal.flink;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputViewStreamWrapper;

/** Measures a value by serializing it, without keeping the bytes. */
public final class SerializedSize {
    private SerializedSize() {}

    public static <T> long bytesOf(T value, TypeSerializer<T> serializer) throws IOException {
        try (DataOutputViewStreamWrapper out = new DataOutputViewStreamWrapper(OutputStream.nullOutputStream())) {
            serializer.serialize(value, out);
            return out.size();
        }
    }
}
