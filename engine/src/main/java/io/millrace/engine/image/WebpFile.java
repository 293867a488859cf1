package io.millrace.engine.image;

import static io.millrace.engine.image.FileFormat.within;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Decodes a WebP's first frame. The reader gets that bitstream alone, so the size it reports is the one it decodes. */
final class WebpFile {
    private static final int RIFF_HEADER_BYTES = 12;
    private static final int CHUNK_HEADER_BYTES = 8;

    /** An animation frame's position, size and duration, which its own chunks follow. */
    private static final int FRAME_HEADER_BYTES = 16;

    private WebpFile() {}

    static Picture decode(byte[] file, SizeLimit limit) throws IOException {
        ByteBuffer numbers = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
        int fileEnd = within(file, CHUNK_HEADER_BYTES + Integer.toUnsignedLong(numbers.getInt(4)));
        ByteBuffer exif = Exif.NONE;
        ByteBuffer bitstream = null;
        int canvasAt = 0;
        int frameAt = 0;
        for (int at = RIFF_HEADER_BYTES; at + CHUNK_HEADER_BYTES <= fileEnd; ) {
            String type = new String(file, at, 4, ISO_8859_1);
            int start = at + CHUNK_HEADER_BYTES;
            int end = within(file, start + Integer.toUnsignedLong(numbers.getInt(at + 4)));
            if (type.equals("EXIF")) {
                exif = numbers.slice(start, end - start);
            } else if (bitstream == null) {
                switch (type) {
                    case "VP8X" -> canvasAt = start + 4;
                    case "ANMF" -> frameAt = start;
                    case "VP8 ", "VP8L" -> bitstream = numbers.slice(at, end - at);
                    default -> {}
                }
            }
            at = type.equals("ANMF") && bitstream == null ? start + FRAME_HEADER_BYTES : end + end % 2;
        }
        if (bitstream == null) {
            throw new IOException("it has no frame");
        }
        if (canvasAt == 0 || frameAt == 0) {
            return frame(file, bitstream, limit).upright(Exif.orientation(exif));
        }
        int width = 1 + uint24(numbers, canvasAt);
        int height = 1 + uint24(numbers, canvasAt + 3);
        int left = 2 * uint24(numbers, frameAt);
        int top = 2 * uint24(numbers, frameAt + 3);
        limit.check(width, height, 2 * SizeLimit.PICTURE_BYTES);
        Picture frame = frame(file, bitstream, limit);
        if (left + frame.width() > width || top + frame.height() > height) {
            throw new IOException("its first frame lies outside its canvas");
        }
        // As in libwebp, the canvas starts black: the file's background colour is only a hint.
        return frame.onCanvas(width, height, left, top, 0).upright(Exif.orientation(exif));
    }

    private static Picture frame(byte[] file, ByteBuffer chunk, SizeLimit limit) throws IOException {
        int length = chunk.limit();
        if (chunk.get(3) == 'L') {
            return Vp8lDecoder.decode(chunk.slice(CHUNK_HEADER_BYTES, length - CHUNK_HEADER_BYTES), limit);
        }
        byte[] image = ByteBuffer.allocate(RIFF_HEADER_BYTES + length + length % 2)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(file, 0, RIFF_HEADER_BYTES)
                .put(chunk)
                .putInt(4, 4 + length + length % 2)
                .array();
        try (ImageIoReader reader = new ImageIoReader(Codecs.WEBP, image)) {
            return reader.read(limit);
        }
    }

    private static int uint24(ByteBuffer numbers, int at) {
        return numbers.getChar(at) | (numbers.get(at + 2) & 0xff) << 16;
    }
}
