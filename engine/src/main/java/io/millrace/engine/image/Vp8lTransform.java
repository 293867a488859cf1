package io.millrace.engine.image;

import io.millrace.engine.internal.support.RecordDeadline;

/**
 * One of a lossless WebP's transforms (RFC 9649, section 3.5), on pixels in ARGB.
 *
 * @param width the picture's width once the transform is undone
 * @param sizeBits the binary logarithm of a block's side, or of the indices that are packed into a pixel
 * @param data a value for each block, or the palette
 */
@SuppressWarnings("ArrayRecordComponent")
record Vp8lTransform(int type, int width, int sizeBits, int[] data) {
    static final int PREDICTOR = 0;
    static final int COLOUR = 1;
    static final int SUBTRACT_GREEN = 2;

    private static final int BLACK = 0xff000000;

    /** How many blocks cover a length. */
    static int blocks(int length, int sizeBits) {
        return (length + (1 << sizeBits) - 1) >> sizeBits;
    }

    /** Adds each channel on its own, modulo 256. */
    static int add(int a, int b) {
        return (((a & 0xff00ff00) + (b & 0xff00ff00)) & 0xff00ff00) | (((a & 0xff00ff) + (b & 0xff00ff)) & 0xff00ff);
    }

    /** Undoes the transform in place. The array has room for the whole picture. */
    void undo(int[] pixels, int height) {
        if (type > SUBTRACT_GREEN) {
            lookUp(pixels, height);
            return;
        }
        for (int y = 0, at = 0; y < height; y++) {
            RecordDeadline.current().check();
            int firstBlock = (y >> sizeBits) * blocks(width, sizeBits);
            for (int x = 0; x < width; x++, at++) {
                int pixel = pixels[at];
                int change =
                        switch (type) {
                            case PREDICTOR ->
                                predict(
                                        y == 0
                                                ? Math.min(x, 1)
                                                : x == 0 ? 2 : green(data[firstBlock + (x >> sizeBits)]),
                                        pixels,
                                        at);
                            case COLOUR -> colourChange(data[firstBlock + (x >> sizeBits)], pixel);
                            default -> green(pixel) * 0x010001;
                        };
                pixels[at] = add(pixel, change);
            }
        }
    }

    /** Goes backwards, so that no packed pixel is overwritten before it is read. */
    private void lookUp(int[] pixels, int height) {
        int indexBits = 8 >> sizeBits;
        for (int y = height - 1; y >= 0; y--) {
            int packedRow = y * blocks(width, sizeBits);
            for (int x = width - 1; x >= 0; x--) {
                int shift = indexBits * (x & ((1 << sizeBits) - 1));
                int index = (green(pixels[packedRow + (x >> sizeBits)]) >> shift) & ((1 << indexBits) - 1);
                pixels[y * width + x] = index < data.length ? data[index] : 0;
            }
        }
    }

    private int predict(int mode, int[] pixels, int at) {
        int left = at - 1;
        int top = at - width;
        return switch (mode & 0xf) {
            case 1 -> pixels[left];
            case 2 -> pixels[top];
            case 3 -> pixels[top + 1];
            case 4 -> pixels[top - 1];
            case 5 -> average(average(pixels[left], pixels[top + 1]), pixels[top]);
            case 6 -> average(pixels[left], pixels[top - 1]);
            case 7 -> average(pixels[left], pixels[top]);
            case 8 -> average(pixels[top - 1], pixels[top]);
            case 9 -> average(pixels[top], pixels[top + 1]);
            case 10 -> average(average(pixels[left], pixels[top - 1]), average(pixels[top], pixels[top + 1]));
            case 11 ->
                distance(pixels[top], pixels[top - 1]) < distance(pixels[left], pixels[top - 1])
                        ? pixels[left]
                        : pixels[top];
            case 12 -> extrapolate(pixels[left], pixels[top], pixels[top - 1], 1);
            case 13 -> {
                int middle = average(pixels[left], pixels[top]);
                yield extrapolate(middle, middle, pixels[top - 1], 2);
            }
            default -> BLACK;
        };
    }

    private static int colourChange(int factors, int pixel) {
        byte green = (byte) green(pixel);
        int red = ((byte) factors * green) >> 5;
        byte newRed = (byte) ((pixel >> 16) + red);
        int blue = (((byte) (factors >> 8) * green) >> 5) + (((byte) (factors >> 16) * newRed) >> 5);
        return (red & 0xff) << 16 | (blue & 0xff);
    }

    private static int average(int a, int b) {
        return (((a ^ b) & 0xfefefefe) >>> 1) + (a & b);
    }

    private static int distance(int a, int b) {
        int sum = 0;
        for (int shift = 0; shift < 32; shift += 8) {
            sum += Math.abs(channel(a, shift) - channel(b, shift));
        }
        return sum;
    }

    /** {@code base + (to - from) / divisor} in each channel, clamped. */
    private static int extrapolate(int base, int to, int from, int divisor) {
        int pixel = 0;
        for (int shift = 0; shift < 32; shift += 8) {
            int value = channel(base, shift) + (channel(to, shift) - channel(from, shift)) / divisor;
            pixel |= Math.max(0, Math.min(255, value)) << shift;
        }
        return pixel;
    }

    private static int green(int pixel) {
        return channel(pixel, 8);
    }

    private static int channel(int pixel, int shift) {
        return (pixel >> shift) & 0xff;
    }
}
