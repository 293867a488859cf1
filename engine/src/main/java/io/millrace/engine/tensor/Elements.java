package io.millrace.engine.tensor;

import java.nio.ByteBuffer;

/** Reads and writes single elements of any type in a little-endian buffer. */
final class Elements {
    private Elements() {}

    static double getDouble(ByteBuffer data, DataType type, int index) {
        return switch (type) {
            case FLOAT32 -> data.getFloat(4 * index);
            case FLOAT64 -> data.getDouble(8 * index);
            case FLOAT16 -> fromHalf(data.getShort(2 * index));
            case BFLOAT16 -> Float.intBitsToFloat(data.getShort(2 * index) << 16);
            default -> (double) getLong(data, type, index);
        };
    }

    static long getLong(ByteBuffer data, DataType type, int index) {
        return switch (type) {
            case INT64, UINT64 -> data.getLong(8 * index);
            case INT32 -> data.getInt(4 * index);
            case UINT32 -> Integer.toUnsignedLong(data.getInt(4 * index));
            case INT16 -> data.getShort(2 * index);
            case UINT16 -> Short.toUnsignedLong(data.getShort(2 * index));
            case INT8 -> data.get(index);
            case UINT8, BOOL -> Byte.toUnsignedLong(data.get(index));
            case UINT4 -> (data.get(index / 2) >> (index % 2 * 4)) & 15;
            case INT4 -> (data.get(index / 2) << (28 - index % 2 * 4)) >> 28;
            case FLOAT32, FLOAT64, FLOAT16, BFLOAT16 -> (long) getDouble(data, type, index);
            case STRING, UNDEFINED -> throw new IllegalArgumentException(type + " elements are not numbers");
        };
    }

    static void putDouble(ByteBuffer data, DataType type, double value) {
        switch (type) {
            case FLOAT32 -> data.putFloat((float) value);
            case FLOAT64 -> data.putDouble(value);
            case FLOAT16 -> data.putShort(toHalf(value));
            case BFLOAT16 -> data.putShort(toBrainFloat((float) value));
            case BOOL -> putLong(data, type, value == 0 ? 0 : 1);
            default -> putLong(data, type, (long) value);
        }
    }

    static void putLong(ByteBuffer data, DataType type, long value) {
        switch (type) {
            case INT64, UINT64 -> data.putLong(value);
            case INT32, UINT32 -> data.putInt((int) value);
            case INT16, UINT16 -> data.putShort((short) value);
            case INT8, UINT8 -> data.put((byte) value);
            case BOOL -> data.put((byte) (value == 0 ? 0 : 1));
            case FLOAT32, FLOAT64, FLOAT16, BFLOAT16 -> putDouble(data, type, (double) value);
            case UINT4, INT4, STRING, UNDEFINED ->
                throw new IllegalArgumentException("cannot write " + type + " elements");
        }
    }

    private static float fromHalf(short half) {
        int magnitude = (half & 0x7fff) << 13;
        // Shifted into a float's place, the exponent is 112 too small; that holds for subnormal values too.
        float value = (half & 0x7c00) == 0x7c00
                ? Float.intBitsToFloat(magnitude | 0x7f800000)
                : Float.intBitsToFloat(magnitude) * 0x1p112f;
        return half < 0 ? -value : value;
    }

    private static short toHalf(double value) {
        if (Double.isNaN(value)) {
            return 0x7e00;
        }
        double magnitude = Math.min(Math.abs(value), 0x1p16);
        int exponent = Math.max(Math.getExponent(magnitude), -14);
        int bits = ((exponent + 14) << 10) + (int) Math.rint(Math.scalb(magnitude, 10 - exponent));
        return (short) (Math.copySign(1, value) < 0 ? bits | 0x8000 : bits);
    }

    private static short toBrainFloat(float value) {
        int bits = Float.floatToIntBits(value);
        return (short) ((bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
    }
}
