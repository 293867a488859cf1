package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.internal.format.ComputeType;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/** MIL's element types, with their codes in the protobuf and in a weight file. */
enum ElementType {
    BOOL(1, 0, DataType.BOOL),
    FP16(10, 1, DataType.FLOAT16),
    FP32(11, 2, DataType.FLOAT32),
    BF16(13, 5, DataType.BFLOAT16),
    INT8(21, 4, DataType.INT8),
    INT16(22, 6, DataType.INT16),
    INT32(23, 14, DataType.INT32),
    INT64(24, 0, DataType.INT64),
    INT4(25, 8, DataType.INT4),
    UINT8(31, 3, DataType.UINT8),
    UINT16(32, 7, DataType.UINT16),
    UINT32(33, 15, DataType.UINT32),
    UINT64(34, 0, DataType.UINT64),
    UINT4(35, 11, DataType.UINT4),
    UINT2(36, 10, 2),
    UINT1(37, 9, 1),
    UINT6(38, 13, 6),
    UINT3(39, 12, 3);

    private final int wireCode;
    private final int blobCode;
    private final DataType type;
    private final int bits;

    ElementType(int wireCode, int blobCode, DataType type) {
        this(wireCode, blobCode, type, type.bits());
    }

    ElementType(int wireCode, int blobCode, int bits) {
        this(wireCode, blobCode, DataType.UINT8, bits);
    }

    ElementType(int wireCode, int blobCode, DataType type, int bits) {
        this.wireCode = wireCode;
        this.blobCode = blobCode;
        this.type = type;
        this.bits = bits;
    }

    static Optional<ElementType> named(String name) {
        return Arrays.stream(values())
                .filter(e -> e.name().equalsIgnoreCase(name))
                .findFirst();
    }

    static Optional<ElementType> ofWireCode(int code) {
        return Arrays.stream(values()).filter(e -> e.wireCode == code).findFirst();
    }

    /** Unpacks unsigned values of fewer than 8 bits, least significant bits first, into one byte each. */
    static Tensor unpack(ByteBuffer packed, int bits, long... shape) {
        byte[] fields = new byte[Math.toIntExact(DataType.UINT8.sizeBytes(shape))];
        int pending = 0;
        int pendingBits = 0;
        for (int i = 0; i < fields.length; i++) {
            if (pendingBits < bits) {
                pending |= Byte.toUnsignedInt(packed.get()) << pendingBits;
                pendingBits += Byte.SIZE;
            }
            fields[i] = (byte) (pending & ((1 << bits) - 1));
            pending >>= bits;
            pendingBits -= bits;
        }
        return Tensor.wrap(DataType.UINT8, ByteBuffer.wrap(fields), shape);
    }

    /** The type that a user gives or gets for an input or output of this kind. */
    DataType declared() {
        return ComputeType.exposed(type);
    }

    int blobCode() {
        return blobCode;
    }

    long sizeBytes(long... shape) {
        return (long) Math.ceil((double) DataType.UINT8.sizeBytes(shape) * bits / Byte.SIZE);
    }

    /** The tensor that the bytes hold, in the type in which we compute it. */
    Tensor decode(ByteBuffer bytes, long... shape) {
        return bits < type.bits()
                ? unpack(bytes, bits, shape)
                : Tensor.wrap(type, bytes, shape).cast(ComputeType.of(type));
    }
}
