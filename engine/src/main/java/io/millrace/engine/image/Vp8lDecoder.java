package io.millrace.engine.image;

import static io.millrace.engine.image.Vp8lTransform.blocks;

import io.millrace.engine.internal.support.RecordDeadline;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.stream.IntStream;

/**
 * Decodes a lossless WebP's bitstream (VP8L, RFC 9649). TwelveMonkeys' reader is not used: it accepts any number of
 * transforms and prefix codes, makes up the pixels that the data lacks, and fails on a predictor after a small palette.
 */
final class Vp8lDecoder {
    private static final int SIGNATURE = 0x2f;
    private static final int LITERALS = 256;
    private static final int LENGTH_CODES = 24;
    private static final int DISTANCE_CODES = 40;
    private static final int MAX_CACHE_BITS = 11;
    private static final int MAX_CODE_LENGTH = 15;
    private static final int[] CODE_LENGTH_ORDER = {17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

    /** libwebp writes at most 2,600. */
    private static final int MAX_GROUPS = 4096;

    private static final int GROUP_BYTES = 16 << 10;

    /** The pixels in ARGB, the transforms' blocks, and the picture. */
    private static final int BYTES_PER_PIXEL = 5 + SizeLimit.PICTURE_BYTES;

    private static final int CACHE_HASH = 0x1e35a7bd;

    /** What the short distance codes stand for: the nearest earlier pixels, as columns to the left and rows up. */
    private static final int[][] NEIGHBOURS = IntStream.range(8, 128)
            .mapToObj(i -> new int[] {i % 16 - 7, i / 16})
            .sorted(Comparator.<int[]>comparingInt(at -> at[0] * at[0] + at[1] * at[1])
                    .thenComparingInt(at -> Math.abs(at[0]))
                    .thenComparingInt(at -> -at[0]))
            .toArray(int[][]::new);

    private record Group(PrefixCode green, PrefixCode red, PrefixCode blue, PrefixCode alpha, PrefixCode distance) {}

    private final ByteBuffer data;
    private int buffer;
    private int buffered;

    private Vp8lDecoder(ByteBuffer data) {
        this.data = data;
    }

    static Picture decode(ByteBuffer bitstream, SizeLimit limit) throws IOException {
        return new Vp8lDecoder(bitstream).picture(limit);
    }

    private Picture picture(SizeLimit limit) throws IOException {
        int signature = bits(8);
        int width = 1 + bits(14);
        int height = 1 + bits(14);
        int version = bits(4) >> 1;
        if (signature != SIGNATURE || version != 0) {
            throw new IOException("its lossless bitstream has a wrong header");
        }
        limit.check(width, height, BYTES_PER_PIXEL);
        Deque<Vp8lTransform> transforms = new ArrayDeque<>();
        int codedWidth = readTransforms(width, height, transforms);
        int cacheSize = cacheSize();
        int groupBits = bits(1) == 0 ? 0 : 2 + bits(3);
        int[] groupOfBlock =
                groupBits == 0 ? new int[0] : subImage(blocks(codedWidth, groupBits), blocks(height, groupBits));
        Arrays.setAll(groupOfBlock, block -> (groupOfBlock[block] >> 8) & 0xffff);
        int groups = 1 + Arrays.stream(groupOfBlock).max().orElse(0);
        if (groups > MAX_GROUPS) {
            throw SizeLimit.tooLarge("the WebP has " + groups + " groups of prefix codes; the limit is " + MAX_GROUPS);
        }
        limit.check(width, height, BYTES_PER_PIXEL + (double) groups * GROUP_BYTES / width / height);
        int[] pixels = new int[width * height];
        readPixels(pixels, codedWidth, height, cacheSize, readGroups(groups, cacheSize), groupOfBlock, groupBits);
        transforms.forEach(transform -> transform.undo(pixels, height));
        byte[] bgr = new byte[3 * pixels.length];
        for (int i = 0; i < pixels.length; i++) {
            Pixels.put(bgr, 3 * i, pixels[i]);
        }
        return new Picture(bgr, width, height);
    }

    /** Puts the last transform first. Returns the width of the coded picture, which a small palette narrows. */
    private int readTransforms(int width, int height, Deque<Vp8lTransform> transforms) throws IOException {
        int codedWidth = width;
        while (bits(1) == 1) {
            int type = bits(2);
            if (transforms.stream().anyMatch(transform -> transform.type() == type)) {
                throw new IOException("it repeats a transform");
            }
            if (type == Vp8lTransform.PREDICTOR || type == Vp8lTransform.COLOUR) {
                int sizeBits = 2 + bits(3);
                int[] values = subImage(blocks(codedWidth, sizeBits), blocks(height, sizeBits));
                transforms.push(new Vp8lTransform(type, codedWidth, sizeBits, values));
            } else if (type == Vp8lTransform.SUBTRACT_GREEN) {
                transforms.push(new Vp8lTransform(type, codedWidth, 0, new int[0]));
            } else {
                int[] palette = subImage(1 + bits(8), 1);
                for (int i = 1; i < palette.length; i++) {
                    palette[i] = Vp8lTransform.add(palette[i], palette[i - 1]);
                }
                int packBits = palette.length > 16 ? 0 : palette.length > 4 ? 1 : palette.length > 2 ? 2 : 3;
                transforms.push(new Vp8lTransform(type, codedWidth, packBits, palette));
                codedWidth = blocks(codedWidth, packBits);
            }
        }
        return codedWidth;
    }

    private int[] subImage(int width, int height) throws IOException {
        int[] pixels = new int[width * height];
        int cacheSize = cacheSize();
        readPixels(pixels, width, height, cacheSize, readGroups(1, cacheSize), new int[0], 0);
        return pixels;
    }

    private Group[] readGroups(int count, int cacheSize) throws IOException {
        Group[] groups = new Group[count];
        for (int i = 0; i < count; i++) {
            groups[i] = new Group(
                    prefixCode(LITERALS + LENGTH_CODES + cacheSize),
                    prefixCode(LITERALS),
                    prefixCode(LITERALS),
                    prefixCode(LITERALS),
                    prefixCode(DISTANCE_CODES));
        }
        return groups;
    }

    private void readPixels(
            int[] pixels, int width, int height, int cacheSize, Group[] groups, int[] groupOfBlock, int groupBits)
            throws IOException {
        int[] cache = new int[cacheSize];
        int hashShift = 32 - Integer.numberOfTrailingZeros(cacheSize);
        for (int at = 0, cached = 0, polledRow = -1; at < width * height; ) {
            int y = at / width;
            if (y != polledRow) {
                RecordDeadline.current().check();
                polledRow = y;
            }
            int block = (y >> groupBits) * blocks(width, groupBits) + ((at - y * width) >> groupBits);
            Group group = groups[groupBits == 0 ? 0 : groupOfBlock[block]];
            int symbol = group.green().next();
            if (symbol < LITERALS) {
                pixels[at++] = symbol << 8
                        | group.red().next() << 16
                        | group.blue().next()
                        | group.alpha().next() << 24;
            } else if (symbol < LITERALS + LENGTH_CODES) {
                int end = at + lz77Value(symbol - LITERALS);
                int distance = distance(lz77Value(group.distance().next()), width);
                if (distance > at || end > width * height) {
                    throw new IOException("a back reference lies outside the picture");
                }
                for (; at < end; at++) {
                    pixels[at] = pixels[at - distance];
                }
            } else {
                pixels[at++] = cache[symbol - LITERALS - LENGTH_CODES];
            }
            for (; cacheSize > 0 && cached < at; cached++) {
                cache[(CACHE_HASH * pixels[cached]) >>> hashShift] = pixels[cached];
            }
        }
    }

    private static int distance(int code, int width) {
        return code > NEIGHBOURS.length
                ? code - NEIGHBOURS.length
                : Math.max(1, NEIGHBOURS[code - 1][0] + NEIGHBOURS[code - 1][1] * width);
    }

    private int cacheSize() throws IOException {
        int cacheBits = bits(1) == 0 ? -1 : bits(4);
        if (cacheBits == 0 || cacheBits > MAX_CACHE_BITS) {
            throw new IOException("its colour cache has a wrong size");
        }
        return cacheBits < 0 ? 0 : 1 << cacheBits;
    }

    private int lz77Value(int prefix) throws IOException {
        int extraBits = (prefix - 2) >> 1;
        return prefix < 4 ? prefix + 1 : ((2 + (prefix & 1)) << extraBits) + bits(extraBits) + 1;
    }

    private PrefixCode prefixCode(int alphabet) throws IOException {
        int[] lengths = new int[alphabet];
        if (bits(1) == 1) {
            boolean two = bits(1) == 1;
            lengths[bits(bits(1) == 1 ? 8 : 1)] = 1;
            if (two) {
                lengths[bits(8)] = 1;
            }
            return canonical(lengths);
        }
        int[] lengthLengths = new int[CODE_LENGTH_ORDER.length];
        for (int i = 0, count = 4 + bits(4); i < count; i++) {
            lengthLengths[CODE_LENGTH_ORDER[i]] = bits(3);
        }
        PrefixCode lengthCode = canonical(lengthLengths);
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
        for (; buffered < count; buffered += 8) {
            if (!data.hasRemaining()) {
                throw new EOFException();
            }
            buffer |= (data.get() & 0xff) << buffered;
        }
        int value = buffer & ((1 << count) - 1);
        buffer >>>= count;
        buffered -= count;
        return value;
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
