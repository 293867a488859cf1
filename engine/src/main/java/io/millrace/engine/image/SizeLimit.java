package io.millrace.engine.image;

import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;

/**
 * What decoding one picture may take. Every decoder checks it against the headers before it allocates.
 *
 * @param maxBytes the memory for the pixels and the decoder's buffers, on the heap and outside it
 */
record SizeLimit(long maxPixels, long maxBytes) {
    /** What a {@link Picture} itself takes for a pixel. */
    static final int PICTURE_BYTES = 3;

    /** The memory that a pixel of the limit stands for. A picture that needs more gets fewer pixels. */
    private static final int BYTES_PER_PIXEL = 12;

    /** Room for a decoder's tables, however low the limit on pixels is. */
    private static final long MIN_BYTES = 16 << 20;

    /** So that the bytes of any pixel format fit one array. */
    private static final long MAX_ADDRESSABLE_PIXELS = Integer.MAX_VALUE / BYTES_PER_PIXEL;

    /** JPEG's own limit. Readers keep several rows at a time, at many bytes a pixel. */
    private static final int MAX_SIDE = 65_535;

    /** The limits, lowered to half of the heap less the file's cleaned copy. */
    static SizeLimit of(Limits limits, int fileBytes) {
        long maxPixels = Math.min(limits.maxPixels(), MAX_ADDRESSABLE_PIXELS);
        long heapBytes = Runtime.getRuntime().maxMemory() / 2 - fileBytes;
        return new SizeLimit(maxPixels, Math.max(MIN_BYTES, Math.min(BYTES_PER_PIXEL * maxPixels, heapBytes)));
    }

    /** Refuses a picture that has no pixels, too many, or pixels that take too much memory. */
    void check(long width, long height, double bytesPerPixel) {
        String size = "the picture has " + width + " x " + height + " pixels";
        if (width < 1 || height < 1) {
            throw new RecordException(FailureKind.CORRUPT, size);
        }
        if ((double) width * (double) height > (double) maxPixels) {
            throw tooLarge(size + "; the limit is " + maxPixels + " in all");
        }
        if (Math.max(width, height) > MAX_SIDE) {
            throw tooLarge(size + "; the limit is " + MAX_SIDE + " a side");
        }
        long neededBytes = (long) ((double) (width * height) * bytesPerPixel);
        if (neededBytes > maxBytes) {
            throw tooLarge(size + ", which take " + (neededBytes >> 20) + " MiB to decode; the pixel limit and the heap"
                    + " allow " + (maxBytes >> 20) + " MiB");
        }
    }

    static RecordException tooLarge(String message) {
        return new RecordException(FailureKind.TOO_LARGE, message);
    }
}
