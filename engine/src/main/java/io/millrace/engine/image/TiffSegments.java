package io.millrace.engine.image;

import static io.millrace.engine.image.FileFormat.within;
import static io.millrace.engine.image.TiffTag.IMAGE_LENGTH;
import static io.millrace.engine.image.TiffTag.IMAGE_WIDTH;
import static io.millrace.engine.image.TiffTag.ROWS_PER_STRIP;
import static io.millrace.engine.image.TiffTag.STRIP_BYTE_COUNTS;
import static io.millrace.engine.image.TiffTag.STRIP_OFFSETS;
import static io.millrace.engine.image.TiffTag.TILE_BYTE_COUNTS;
import static io.millrace.engine.image.TiffTag.TILE_LENGTH;
import static io.millrace.engine.image.TiffTag.TILE_OFFSETS;
import static io.millrace.engine.image.TiffTag.TILE_WIDTH;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The strips or tiles of a TIFF, which are both called segments.
 *
 * @param width the width of one segment, in pixels
 * @param across the number of segments in a row
 * @param down the number of rows of segments in a plane
 * @param data each segment's compressed bytes
 */
record TiffSegments(int width, int height, int across, int down, List<ByteBuffer> data) {
    /** One for each row of the tallest picture. */
    static final int MAX_COUNT = 1 << 16;

    /** The reader makes a stream for each segment, which stays on the heap until it is finalized. */
    private static final int STREAM_BYTES = 8 << 10;

    /** Segments may share their bytes, as blank tiles do, but each is read on its own. */
    private static final long MAX_SHARED_BYTES = 8 << 20;

    /** Tiles reach past the picture's edges, and are decoded whole. */
    private static final int MAX_PADDING_FACTOR = 4;

    /**
     * Finds the segments of a picture whose own size has been checked.
     *
     * @param uncompressedBits the bits of a pixel in one plane if the segments are stored as they are, and else 0
     */
    static TiffSegments read(byte[] file, TiffDirectory tags, int planes, long uncompressedBits, SizeLimit limit)
            throws IOException {
        long pictureWidth = tags.number(IMAGE_WIDTH, 0);
        long pictureHeight = tags.number(IMAGE_LENGTH, 0);
        long width = tags.number(TILE_WIDTH, pictureWidth);
        long height = tags.number(TILE_LENGTH, Math.min(pictureHeight, tags.number(ROWS_PER_STRIP, pictureHeight)));
        limit.check(width, height, 0);
        long across = (pictureWidth + width - 1) / width;
        long down = (pictureHeight + height - 1) / height;
        long count = across * down * planes;
        long maxCount = Math.min(MAX_COUNT, limit.maxBytes() / STREAM_BYTES);
        if (count > maxCount || across * width * down * height > MAX_PADDING_FACTOR * limit.maxPixels()) {
            throw SizeLimit.tooLarge("the TIFF has " + count + " tiles or strips of " + width + " x " + height
                    + " pixels; the limits are " + maxCount + " of them, and "
                    + MAX_PADDING_FACTOR * limit.maxPixels() + " pixels in all");
        }
        long[] offsets = tags.numbers(tags.has(TILE_OFFSETS) ? TILE_OFFSETS : STRIP_OFFSETS);
        long[] lengths = tags.numbers(tags.has(TILE_OFFSETS) ? TILE_BYTE_COUNTS : STRIP_BYTE_COUNTS);
        if (offsets.length < count) {
            throw new IOException("it has " + offsets.length + " of its " + count + " tiles or strips");
        }
        List<ByteBuffer> data = new ArrayList<>();
        long leftBytes = file.length + MAX_SHARED_BYTES;
        for (int i = 0; i < count; i++) {
            if (offsets[i] == 0) {
                throw FileFormat.unsupported("a sparse TIFF, which leaves out some tiles or strips");
            }
            int start = within(file, offsets[i]);
            long length = i < lengths.length ? lengths[i] : 0;
            if (uncompressedBits > 0) {
                // Writers get these counts wrong, and nothing depends on them.
                long rows = tags.has(TILE_WIDTH) ? height : Math.min(height, pictureHeight - i % down * height);
                length = rows * ((width * uncompressedBits + 7) / 8);
            } else if (length == 0) {
                length = (i + 1 < count && offsets[i + 1] > start ? offsets[i + 1] : file.length) - start;
            }
            if (length <= 0) {
                throw new EOFException();
            }
            data.add(ByteBuffer.wrap(file, start, within(file, start + length) - start));
            leftBytes -= length;
            if (leftBytes < 0) {
                throw SizeLimit.tooLarge(
                        "the TIFF's tiles or strips overlap by more than " + MAX_SHARED_BYTES + " bytes");
            }
        }
        return new TiffSegments((int) width, (int) height, (int) across, (int) down, data);
    }

    /** A TIFF of these segments, under the directory's other tags. */
    byte[] write(TiffDirectory tags) throws IOException {
        long[] lengths = data.stream().mapToLong(ByteBuffer::remaining).toArray();
        long[] offsets = new long[lengths.length];
        for (int i = 0; i < offsets.length; i++) {
            offsets[i] = i == 0 ? TiffDirectory.HEADER_BYTES : offsets[i - 1] + lengths[i - 1];
        }
        tags.remove(STRIP_OFFSETS, STRIP_BYTE_COUNTS, ROWS_PER_STRIP);
        tags.set(TILE_WIDTH, width);
        tags.set(TILE_LENGTH, height);
        tags.set(TILE_OFFSETS, offsets);
        tags.set(TILE_BYTE_COUNTS, lengths);
        return tags.write(data);
    }
}
