package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.tensor.DataType;
import java.util.Locale;

/** OpenVINO's element types, which it spells one way on ports and another in attributes. */
final class ElementTypes {
    private ElementTypes() {}

    /** The type of this name, or {@link DataType#UNDEFINED} if we have none. */
    static DataType stored(String name) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "f32", "fp32" -> DataType.FLOAT32;
            case "f16", "fp16" -> DataType.FLOAT16;
            case "bf16" -> DataType.BFLOAT16;
            case "f64", "fp64" -> DataType.FLOAT64;
            case "i4" -> DataType.INT4;
            case "i8" -> DataType.INT8;
            case "i16" -> DataType.INT16;
            case "i32" -> DataType.INT32;
            case "i64" -> DataType.INT64;
            case "u4" -> DataType.UINT4;
            case "u8" -> DataType.UINT8;
            case "u16" -> DataType.UINT16;
            case "u32" -> DataType.UINT32;
            case "u64" -> DataType.UINT64;
            case "boolean", "bool" -> DataType.BOOL;
            default -> DataType.UNDEFINED;
        };
    }
}
