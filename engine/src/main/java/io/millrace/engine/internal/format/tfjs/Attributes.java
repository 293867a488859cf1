package io.millrace.engine.internal.format.tfjs;

import com.google.protobuf.ByteString;
import io.millrace.engine.tensor.DataType;
import java.util.List;
import java.util.Optional;

/** A node's attributes. Converters leave out those that have their default, which is mostly zero or false. */
record Attributes(Wire.NodeDef node) {
    long integer(String key, long fallback) {
        return get(key).hasI() ? get(key).getI() : fallback;
    }

    float real(String key, float fallback) {
        return get(key).hasF() ? get(key).getF() : fallback;
    }

    boolean flag(String key) {
        return get(key).getB();
    }

    String text(String key, String fallback) {
        return get(key).hasS() ? get(key).getS().toStringUtf8() : fallback;
    }

    long[] integers(String key, long... fallback) {
        List<Long> values = get(key).getList().getIList();
        return values.isEmpty()
                ? fallback
                : values.stream().mapToLong(Long::longValue).toArray();
    }

    List<String> texts(String key) {
        return get(key).getList().getSList().stream()
                .map(ByteString::toStringUtf8)
                .toList();
    }

    Optional<Wire.Shape> shape(String key) {
        return Optional.of(get(key)).filter(Wire.Attr::hasShape).map(Wire.Attr::getShape);
    }

    String function(String key) {
        return get(key).getFunc().getName();
    }

    Wire.Type wireType(String key) {
        return get(key).hasType() ? get(key).getType() : Wire.Type.DT_FLOAT;
    }

    /** The compute type for a type attribute. It is undefined for strings, complex numbers and resources. */
    DataType type(String key) {
        return switch (wireType(key)) {
            case DT_FLOAT, DT_DOUBLE, DT_HALF, DT_BFLOAT16 -> DataType.FLOAT32;
            case DT_INT8, DT_INT16, DT_INT32, DT_INT64, DT_UINT8, DT_UINT16, DT_UINT32 -> DataType.INT64;
            case DT_BOOL -> DataType.BOOL;
            default -> DataType.UNDEFINED;
        };
    }

    private Wire.Attr get(String key) {
        return node.getAttrOrDefault(key, Wire.Attr.getDefaultInstance());
    }
}
