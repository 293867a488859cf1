package io.millrace.engine.image;

import io.millrace.engine.internal.support.RecordDeadline;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Decodes a GIF's first frame, on its canvas. The JDK's reader is not used: it fills in a frame whose data ends early,
 * and expands all data past the frame's end, which can be thousands of times the file's size.
 */
final class GifFile {
    private static final int EXTENSION = 0x21;
    private static final int IMAGE = 0x2c;
    private static final int TRAILER = 0x3b;
    private static final int GRAPHIC_CONTROL = 0xf9;
    private static final int HAS_PALETTE = 0x80;
    private static final int INTERLACED = 0x40;
    private static final int MAX_CODE_BITS = 12;

    /** The first row and the step of each pass. */
    private static final int[][] INTERLACED_PASSES = {{0, 8}, {4, 8}, {2, 4}, {1, 2}};

    private static final int[][] ONE_PASS = {{0, 1}};

    private GifFile() {}

    static Picture decode(byte[] file, SizeLimit limit) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).position(6);
        int screenWidth = in.getChar();
        int screenHeight = in.getChar();
        int screenFlags = in.get();
        in.getChar(); // background index and aspect ratio
        int[] greys = new int[256];
        Arrays.setAll(greys, i -> i * 0x010101);
        int[] globalPalette = palette(in, screenFlags, greys);
        int transparentIndex = skipToImage(in);
        int left = in.getChar();
        int top = in.getChar();
        int width = in.getChar();
        int height = in.getChar();
        int flags = in.get();
        int[] palette = palette(in, flags, globalPalette);
        // As in Pillow, the canvas grows to hold the frame, and has the transparent colour or else the first.
        int canvasWidth = Math.max(screenWidth, left + width);
        int canvasHeight = Math.max(screenHeight, top + height);
        limit.check(width, height, 0);
        limit.check(canvasWidth, canvasHeight, 1 + 2 * SizeLimit.PICTURE_BYTES);

        int rootBits = in.get();
        byte[] indices = expand(subBlocks(in), rootBits, width * height);
        byte[] bgr = new byte[3 * indices.length];
        int from = 0;
        for (int[] pass : (flags & INTERLACED) != 0 ? INTERLACED_PASSES : ONE_PASS) {
            for (int y = pass[0]; y < height; y += pass[1]) {
                RecordDeadline.current().check();
                for (int x = 0; x < width; x++) {
                    Pixels.put(bgr, 3 * (y * width + x), palette[indices[from++] & 0xff]);
                }
            }
        }
        return new Picture(bgr, width, height)
                .onCanvas(canvasWidth, canvasHeight, left, top, palette[transparentIndex]);
    }

    private static int[] palette(ByteBuffer in, int flags, int[] otherwise) {
        if ((flags & HAS_PALETTE) == 0) {
            return otherwise;
        }
        int[] palette = new int[256];
        for (int i = 0; i < 2 << (flags & 7); i++) {
            palette[i] = (in.get() & 0xff) << 16 | (in.get() & 0xff) << 8 | (in.get() & 0xff);
        }
        return palette;
    }

    /** Returns the image's transparent index, or 0 if it has none. */
    private static int skipToImage(ByteBuffer in) throws IOException {
        int transparentIndex = 0;
        for (int block = in.get(); block != IMAGE; block = in.get()) {
            if (block == TRAILER) {
                throw new IOException("it has no frame");
            } else if (block == EXTENSION) {
                int label = in.get() & 0xff;
                ByteBuffer content = subBlocks(in);
                if (label == GRAPHIC_CONTROL && content.limit() >= 4) {
                    transparentIndex = (content.get(0) & 1) == 0 ? 0 : content.get(3) & 0xff;
                }
            } else if (block != 0) {
                throw new IOException("it has a block of the unknown type " + (block & 0xff));
            }
        }
        return transparentIndex;
    }

    /** Joins a sequence of sub-blocks, each of which starts with its length. */
    private static ByteBuffer subBlocks(ByteBuffer in) throws EOFException {
        int end = in.position();
        for (int length = -1; length != 0; end += 1 + length) {
            if (end >= in.limit()) {
                throw new EOFException();
            }
            length = in.get(end) & 0xff;
        }
        ByteBuffer joined = ByteBuffer.allocate(end - in.position());
        for (int length = in.get() & 0xff; length != 0; length = in.get() & 0xff) {
            joined.put(in.slice(in.position(), length));
            in.position(in.position() + length);
        }
        return joined.flip();
    }

    /** Decodes LZW up to the last pixel. Every string of the table is a part of the output, so it is kept as a range. */
    private static byte[] expand(ByteBuffer data, int rootBits, int pixels) throws IOException {
        if (rootBits < 1 || rootBits > 8) {
            throw new IOException("its LZW code size is " + rootBits);
        }
        byte[] out = new byte[pixels];
        int[] starts = new int[1 << MAX_CODE_BITS];
        int[] lengths = new int[1 << MAX_CODE_BITS];
        int clear = 1 << rootBits;
        int nextCode = clear + 2;
        int codeBits = rootBits + 1;
        int previousLength = 0;
        for (int at = 0, buffer = 0, buffered = 0; at < pixels; ) {
            for (; buffered < codeBits; buffered += 8) {
                buffer |= (data.get() & 0xff) << buffered;
            }
            int code = buffer & ((1 << codeBits) - 1);
            buffer >>= codeBits;
            buffered -= codeBits;
            if (code == clear) {
                nextCode = clear + 2;
                codeBits = rootBits + 1;
                previousLength = 0;
                continue;
            }
            if (previousLength > 0 && nextCode < starts.length) {
                starts[nextCode] = at - previousLength;
                lengths[nextCode++] = previousLength + 1;
                codeBits += nextCode >= 1 << codeBits && codeBits < MAX_CODE_BITS ? 1 : 0;
            }
            if (code == clear + 1 || code >= nextCode) {
                throw new IOException("its pixel data ends early or has a wrong code");
            }
            previousLength = code < clear ? 1 : Math.min(lengths[code], pixels - at);
            for (int i = 0; i < previousLength; i++) {
                out[at++] = code < clear ? (byte) code : out[starts[code] + i];
            }
        }
        return out;
    }
}
