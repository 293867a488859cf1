package io.millrace.engine.image;

import io.millrace.engine.internal.support.RecordDeadline;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Checks what precedes the pixels of a lossless WebP (RFC 9649, section 3). The reader accepts any number of transforms
 * and of prefix code groups. A few bits make one, and each takes a pass over the picture or several kilobytes.
 */
final class LosslessWebpHeader {
    private static final int PREDICTOR = 0;
    private static final int COLOUR = 1;
    private static final int COLOUR_INDEXING = 3;
    private static final int LITERALS = 256;
    private static final int LENGTH_CODES = 24;
    private static final int DISTANCE_CODES = 40;
    private static final int MAX_CACHE_BITS = 11;
    private static final int MAX_CODE_LENGTH = 15;
    private static final int[] CODE_LENGTH_ORDER = {17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

    /** libwebp writes at most 2,600. */
    private static final int MAX_GROUPS = 4096;

    private static final int GROUP_BYTES = 24 << 10;

    private final ByteBuffer data;
    private long bitPosition;

    private LosslessWebpHeader(ByteBuffer data) {
        this.data = data;
    }

    static void check(ByteBuffer bitstream, int bytesPerPixel, SizeLimit limit) throws IOException {
        LosslessWebpHeader header = new LosslessWebpHeader(bitstream);
        header.bits(8); // signature
        int width = 1 + header.bits(14);
        int height = 1 + header.bits(14);
        header.bits(4); // alpha and version
        limit.check(width, height, bytesPerPixel);
        int packedWidth = header.skipTransforms(width, height);
        header.cacheSize();
        int groups = header.bits(1) == 0 ? 1 : 1 + header.skipBlockImage(packedWidth, height);
        if (groups > MAX_GROUPS) {
            throw SizeLimit.tooLarge("the WebP has " + groups + " groups of prefix codes; the limit is " + MAX_GROUPS);
        }
        limit.check(width, height, bytesPerPixel + (double) groups * GROUP_BYTES / width / height);
    }

    /** Returns the width of the coded picture, which colour indexing narrows. */
    private int skipTransforms(int width, int height) throws IOException {
        boolean[] seen = new boolean[4];
        int packedWidth = width;
        while (bits(1) == 1) {
            int type = bits(2);
            if (seen[type]) {
                throw new IOException("it repeats a transform");
            }
            seen[type] = true;
            if (type == PREDICTOR || type == COLOUR) {
                skipBlockImage(packedWidth, height);
            } else if (type == COLOUR_INDEXING) {
                int colours = 1 + bits(8);
                skipImage(colours);
                packedWidth = blocks(packedWidth, colours > 16 ? 0 : colours > 4 ? 1 : colours > 2 ? 2 : 3);
            }
        }
        return packedWidth;
    }

    private int skipBlockImage(int width, int height) throws IOException {
        int sizeBits = 2 + bits(3);
        return skipImage(blocks(width, sizeBits) * blocks(height, sizeBits));
    }

    /**
     * Returns the largest red and green of any pixel, as the group number that they stand for. Back references and the
     * colour cache only repeat literals, so no pixel needs to be kept.
     */
    private int skipImage(int pixels) throws IOException {
        PrefixCode green = prefixCode(LITERALS + LENGTH_CODES + cacheSize());
        PrefixCode red = prefixCode(LITERALS);
        PrefixCode blue = prefixCode(LITERALS);
        PrefixCode alpha = prefixCode(LITERALS);
        PrefixCode distance = prefixCode(DISTANCE_CODES);
        int largest = 0;
        for (int done = 0; done < pixels; done++) {
            int symbol = green.next();
            if (symbol < LITERALS) {
                largest = Math.max(largest, red.next() << 8 | symbol);
                blue.next();
                alpha.next();
            } else if (symbol < LITERALS + LENGTH_CODES) {
                done += lz77Value(symbol - LITERALS) - 1;
                lz77Value(distance.next());
            }
        }
        RecordDeadline.current().check();
        return largest;
    }

    private int cacheSize() throws IOException {
        int cacheBits = bits(1) == 0 ? -1 : bits(4);
        if (cacheBits == 0 || cacheBits > MAX_CACHE_BITS) {
            throw new IOException("its colour cache has a wrong size");
        }
        return cacheBits < 0 ? 0 : 1 << cacheBits;
    }

    private int lz77Value(int prefix) throws IOException {
        if (prefix >= DISTANCE_CODES) {
            throw new IOException("a back reference is wrong");
        }
        int extraBits = (prefix - 2) >> 1;
        return prefix < 4 ? prefix + 1 : ((2 + (prefix & 1)) << extraBits) + bits(extraBits) + 1;
    }

    private PrefixCode prefixCode(int alphabet) throws IOException {
        if (bits(1) == 1) {
            boolean two = bits(1) == 1;
            int first = bits(bits(1) == 1 ? 8 : 1);
            return new PrefixCode(new int[] {0, 2}, two ? new int[] {first, bits(8)} : new int[] {first});
        }
        int[] lengthLengths = new int[CODE_LENGTH_ORDER.length];
        for (int i = 0, count = 4 + bits(4); i < count; i++) {
            lengthLengths[CODE_LENGTH_ORDER[i]] = bits(3);
        }
        PrefixCode lengthCode = canonical(lengthLengths);
        int[] lengths = new int[alphabet];
        int tokens = bits(1) == 0 ? alphabet : 2 + bits(2 + 2 * bits(3));
        for (int symbol = 0, previous = 8; symbol < alphabet && tokens > 0; tokens--) {
            int token = lengthCode.next();
            int repeats = token < 16 ? 1 : token == 16 ? 3 + bits(2) : token == 17 ? 3 + bits(3) : 11 + bits(7);
            previous = token > 0 && token < 16 ? token : previous;
            Arrays.fill(lengths, symbol, symbol + repeats, token > 0 && token <= 16 ? previous : 0);
            symbol += repeats;
        }
        return canonical(lengths);
    }

    private PrefixCode canonical(int[] lengths) throws IOException {
        int[] counts = new int[MAX_CODE_LENGTH + 1];
        int[] symbols = new int[lengths.length];
        int used = 0;
        long space = 0;
        for (int length = 1; length <= MAX_CODE_LENGTH; length++) {
            for (int symbol = 0; symbol < lengths.length; symbol++) {
                if (lengths[symbol] == length) {
                    symbols[used++] = symbol;
                    counts[length]++;
                    space += 1L << (MAX_CODE_LENGTH - length);
                }
            }
        }
        if (used != 1 && space != 1L << MAX_CODE_LENGTH) {
            throw new IOException("a prefix code is incomplete");
        }
        return new PrefixCode(counts, Arrays.copyOf(symbols, used));
    }

    private int bits(int count) throws EOFException {
        if (bitPosition + count > 8L * data.limit()) {
            throw new EOFException();
        }
        int value = 0;
        for (int i = 0; i < count; i++, bitPosition++) {
            value |= (data.get((int) (bitPosition >> 3)) >> (int) (bitPosition & 7) & 1) << i;
        }
        return value;
    }

    private static int blocks(int length, int sizeBits) {
        return (length + (1 << sizeBits) - 1) >> sizeBits;
    }

    /** A complete canonical code: the number of codes of each length, and the symbols in the order of their codes. */
    private final class PrefixCode {
        private final int[] counts;
        private final int[] symbols;

        PrefixCode(int[] counts, int[] symbols) {
            this.counts = counts;
            this.symbols = symbols;
        }

        /** A code of one symbol takes no bits. */
        int next() throws EOFException {
            int skipped = 0;
            int offset = 0;
            for (int length = 1; symbols.length > 1; length++) {
                offset = 2 * offset + bits(1);
                if (offset < counts[length]) {
                    break;
                }
                offset -= counts[length];
                skipped += counts[length];
            }
            return symbols[skipped + offset];
        }
    }
}
