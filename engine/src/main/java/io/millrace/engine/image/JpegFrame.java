package io.millrace.engine.image;

import static io.millrace.engine.image.FileFormat.unsupported;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A JPEG's frame header (SOF).
 *
 * @param process the low four bits of its marker, which name the coding process
 * @param samplesPerPixel the samples of all components, after subsampling, for each pixel
 * @param mcus the minimum coded units in a scan of all components
 * @param hasJfifIds whether its components are the three that JFIF numbers from 1
 */
record JpegFrame(
        int process, int width, int height, int components, double samplesPerPixel, long mcus, boolean hasJfifIds) {
    private static final int PROGRESSIVE = 2;
    private static final int LOSSLESS = 3;
    private static final int HIERARCHICAL = 4;
    private static final int ARITHMETIC = 8;

    /** Reads the segment that follows a marker and its length. */
    static JpegFrame read(int marker, ByteBuffer segment) throws IOException {
        int process = marker & 0xf;
        int precision = segment.get() & 0xff;
        int height = segment.getChar();
        int width = segment.getChar();
        int components = segment.get() & 0xff;
        if (components < 1 || segment.remaining() != 3 * components) {
            throw new IOException("its frame header has the wrong length");
        }
        int blocks = 0;
        int across = 1;
        int down = 1;
        boolean jfifIds = components == 3;
        for (int i = 0; i < components; i++) {
            int sampling = segment.get(segment.position() + 3 * i + 1) & 0xff;
            jfifIds &= segment.get(segment.position() + 3 * i) == i + 1;
            blocks += (sampling >> 4) * (sampling & 0xf);
            across = Math.max(across, sampling >> 4);
            down = Math.max(down, sampling & 0xf);
        }
        if ((process & HIERARCHICAL) != 0) {
            throw unsupported("a hierarchical JPEG");
        }
        if (process == ARITHMETIC + LOSSLESS) {
            throw unsupported("a lossless JPEG with arithmetic coding");
        }
        if (precision == 12 && process != LOSSLESS) {
            throw unsupported("a JPEG with 12 bits a sample");
        }
        if (components > 4) {
            throw unsupported("a JPEG with " + components + " components");
        }
        if (height == 0) {
            throw unsupported("a JPEG that gives its height after its pixels (DNL)");
        }
        int mcuWidth = components == 1 ? 8 : 8 * across;
        int mcuHeight = components == 1 ? 8 : 8 * down;
        long mcus = (long) ((width + mcuWidth - 1) / mcuWidth) * ((height + mcuHeight - 1) / mcuHeight);
        return new JpegFrame(process, width, height, components, (double) blocks / (across * down), mcus, jfifIds);
    }

    long pixels() {
        return (long) width * height;
    }

    boolean isProgressive() {
        return (process & 3) == PROGRESSIVE;
    }

    boolean isLossless() {
        return process == LOSSLESS;
    }

    boolean isArithmetic() {
        return (process & ARITHMETIC) != 0;
    }

    /** The least coded data that can hold the picture. Huffman codes take a bit for a block, or for a lossless sample. */
    long minDataBytes() {
        return isArithmetic() ? 0 : (long) ((double) pixels() * samplesPerPixel / (isLossless() ? 8 : 8 * 64));
    }
}
