package io.millrace.engine.internal.format;

import io.millrace.engine.tensor.DataType;

/** Maps the many element types that formats store to the few that the runtime has kernels for. */
public final class ComputeType {
    private ComputeType() {}

    /** The type in which values of a stored type are computed. ONNX wants {@code int64} for every shape and index. */
    public static DataType of(DataType stored) {
        return switch (stored) {
            case FLOAT16, BFLOAT16, FLOAT64 -> DataType.FLOAT32;
            case INT16, UINT16, INT32, UINT32, UINT64 -> DataType.INT64;
            case INT4 -> DataType.INT8;
            case UINT4 -> DataType.UINT8;
            default -> stored;
        };
    }

    /** The type that an input or output of a stored type has for the model's user. */
    public static DataType exposed(DataType stored) {
        return stored.isFloating() || stored.bits() < Byte.SIZE ? of(stored) : stored;
    }
}
