package io.millrace.engine.tensor;

import io.millrace.engine.Internal;
import java.util.Arrays;
import java.util.Locale;

/** The type of a tensor's elements. */
public enum DataType {
    /** Not stated. No tensor has this type. */
    UNDEFINED(0, 0),
    FLOAT32(1, 32),
    UINT8(2, 8),
    INT8(3, 8),
    UINT16(4, 16),
    INT16(5, 16),
    INT32(6, 32),
    INT64(7, 64),
    BOOL(9, 8),
    FLOAT16(10, 16),
    FLOAT64(11, 64),
    UINT32(12, 32),
    UINT64(13, 64),
    BFLOAT16(16, 16),
    /** Only for a model's weights, two to a byte. */
    UINT4(21, 4),
    /** Only for a model's weights, two to a byte. */
    INT4(22, 4),
    /** Text of any length. Its {@link #bits} are those of a reference, for estimates of size. */
    STRING(8, 64);

    private final int onnxCode;
    private final int bits;

    DataType(int onnxCode, int bits) {
        this.onnxCode = onnxCode;
        this.bits = bits;
    }

    /**
     * The type with this number in ONNX, or {@link #UNDEFINED} if there is none here.
     *
     * @hidden
     */
    @Internal
    public static DataType ofOnnxCode(long code) {
        return Arrays.stream(values())
                .filter(t -> t.onnxCode == code)
                .findFirst()
                .orElse(UNDEFINED);
    }

    /**
     * This type's number in ONNX.
     *
     * @hidden
     */
    @Internal
    public int onnxCode() {
        return onnxCode;
    }

    public int bits() {
        return bits;
    }

    public boolean isFloating() {
        return this == FLOAT32 || this == FLOAT64 || this == FLOAT16 || this == BFLOAT16;
    }

    /** The size of a tensor of this type. It saturates at {@code Long.MAX_VALUE}, so any shape can be checked. */
    public long sizeBytes(long... shape) {
        double size = bits / 8.0;
        for (long length : shape) {
            if (length < 0) {
                throw new IllegalArgumentException("the shape " + Arrays.toString(shape) + " has a negative length");
            }
            size = Math.min(size * (double) length, Double.MAX_VALUE);
        }
        return (long) Math.ceil(size);
    }

    /** NumPy's name for the type. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
