package io.millrace.engine.image;

import static io.millrace.engine.image.FileFormat.unsupported;
import static io.millrace.engine.image.FileFormat.within;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Set;

/** Decodes a BMP, once the sizes in its header are known to fit the file and its colour profile is switched off. */
final class BmpFile {
    private static final int PIXELS_OFFSET = 10;
    private static final int HEADER_SIZE = 14;
    private static final int WIDTH = 18;
    private static final int HEIGHT = 22;
    private static final int BIT_COUNT = 28;
    private static final int COMPRESSION = 30;
    private static final int IMAGE_SIZE = 34;
    private static final int COLOURS_USED = 46;
    private static final int COLOUR_SPACE = 70;

    private static final int CORE_HEADER = 12;
    private static final int INFO_HEADER = 40;
    private static final int V4_HEADER = 108;
    private static final Set<Integer> HEADERS = Set.of(CORE_HEADER, INFO_HEADER, 52, 56, V4_HEADER, 124);
    private static final Set<Integer> OS2_HEADERS = Set.of(16, 64);

    private static final int RLE8 = 1;
    private static final int RLE4 = 2;
    private static final int JPEG = 4;
    private static final int PNG = 5;

    /** The reader takes all that lies before the pixels for the palette. */
    private static final int MAX_PIXELS_OFFSET = 8 << 20;

    private BmpFile() {}

    static Picture decode(byte[] file, SizeLimit limit) throws IOException {
        ByteBuffer header = ByteBuffer.wrap(file.clone()).order(ByteOrder.LITTLE_ENDIAN);
        int headerSize = header.getInt(HEADER_SIZE);
        if (OS2_HEADERS.contains(headerSize)) {
            throw unsupported("an OS/2 2.x BMP");
        }
        int pixelsAt = within(file, header.getInt(PIXELS_OFFSET));
        if (!HEADERS.contains(headerSize) || pixelsAt < HEADER_SIZE + headerSize || pixelsAt > MAX_PIXELS_OFFSET) {
            throw new IOException("its header has a wrong size");
        }
        if (headerSize >= INFO_HEADER) {
            int compression = header.getInt(COMPRESSION);
            long width = header.getInt(WIDTH);
            long height = Math.abs((long) header.getInt(HEIGHT));
            limit.check(width, height, 0);
            if (compression == JPEG || compression == PNG) {
                byte[] inner = Arrays.copyOfRange(file, pixelsAt, file.length);
                return compression == JPEG ? JpegFile.decode(inner, limit) : PngFile.decode(inner, limit);
            }
            int bits = header.getChar(BIT_COUNT);
            if (compression < 0 || compression > PNG || bits == 2 || bits == 64) {
                throw unsupported("a BMP with " + bits + " bits a pixel and compression " + compression);
            }
            if (compression == RLE8 || compression == RLE4) {
                long declared = Integer.toUnsignedLong(header.getInt(IMAGE_SIZE));
                int dataBytes = (declared == 0 ? file.length : within(file, pixelsAt + declared)) - pixelsAt;
                // A run for each pixel and an end for each row is the most that an encoder can write.
                header.putInt(IMAGE_SIZE, (int) Math.min(dataBytes, 4 * (width + 2) * height));
            }
            header.putInt(COLOURS_USED, (int) Math.min(Integer.toUnsignedLong(header.getInt(COLOURS_USED)), 256));
        }
        if (headerSize >= V4_HEADER) {
            header.putInt(COLOUR_SPACE, 0);
        }
        try (ImageIoReader reader = new ImageIoReader(Codecs.BMP, header.array())) {
            return reader.read(limit);
        }
    }
}
