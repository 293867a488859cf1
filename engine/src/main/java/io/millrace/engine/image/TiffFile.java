package io.millrace.engine.image;

import static io.millrace.engine.image.FileFormat.unsupported;
import static io.millrace.engine.image.TiffTag.BITS_PER_SAMPLE;
import static io.millrace.engine.image.TiffTag.COMPRESSION;
import static io.millrace.engine.image.TiffTag.IMAGE_LENGTH;
import static io.millrace.engine.image.TiffTag.IMAGE_WIDTH;
import static io.millrace.engine.image.TiffTag.INK_SET;
import static io.millrace.engine.image.TiffTag.ORIENTATION;
import static io.millrace.engine.image.TiffTag.PHOTOMETRIC_INTERPRETATION;
import static io.millrace.engine.image.TiffTag.PLANAR_CONFIGURATION;
import static io.millrace.engine.image.TiffTag.PREDICTOR;
import static io.millrace.engine.image.TiffTag.SAMPLES_PER_PIXEL;
import static io.millrace.engine.image.TiffTag.SAMPLE_FORMAT;
import static io.millrace.engine.image.TiffTag.T4_OPTIONS;
import static io.millrace.engine.image.TiffTag.T6_OPTIONS;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import javax.imageio.IIOException;

/**
 * Decodes the first picture of a TIFF or BigTIFF. The reader gets a new file, with only the tags that describe the
 * pixels and with segments whose sizes have been checked.
 */
final class TiffFile {
    static final int MAX_SAMPLES = 32;

    private static final int UNCOMPRESSED = 1;
    private static final int OLD_JPEG = 6;
    private static final int JPEG = 7;

    /** Also CCITT, LZW, Deflate and PackBits. */
    private static final Set<Integer> COMPRESSIONS =
            Set.of(UNCOMPRESSED, 2, 3, 4, 5, OLD_JPEG, JPEG, 8, 32773, 32946, 50013);

    private static final Map<Integer, String> OTHER_COMPRESSIONS = Map.of(
            32809, "ThunderScan",
            32909, "PixarLog",
            34661, "JBIG",
            34676, "SGILog",
            34712, "JPEG 2000",
            34887, "LERC",
            34925, "LZMA",
            50000, "Zstandard (zstd)",
            50001, "WebP",
            50002, "JPEG XL");

    private static final int WHITE_IS_ZERO = 0;
    private static final int BLACK_IS_ZERO = 1;
    private static final int RGB = 2;
    private static final int YCBCR = 6;

    /** Also palette, CMYK and three kinds of L*a*b*. */
    private static final Set<Integer> COLOUR_SPACES = Set.of(WHITE_IS_ZERO, BLACK_IS_ZERO, RGB, 3, 5, YCBCR, 8, 9, 10);

    private static final int UNSIGNED = 1;
    private static final int SIGNED = 2;
    private static final int FLOAT = 3;
    private static final int COMPLEX = 5;
    private static final int PLANAR = 2;
    private static final int FAX_UNCOMPRESSED_MODE = 2;

    private final TiffDirectory tags;
    private final int compression;
    private final int samples;
    private final int bits;
    private final int sampleFormat;
    private final int colourSpace;
    private final int planes;

    private TiffFile(TiffDirectory tags) throws IOException {
        this.tags = tags;
        compression = code(COMPRESSION, UNCOMPRESSED);
        samples = code(SAMPLES_PER_PIXEL, 1);
        bits = code(BITS_PER_SAMPLE, 1);
        sampleFormat = code(SAMPLE_FORMAT, UNSIGNED);
        colourSpace = code(PHOTOMETRIC_INTERPRETATION, samples < 3 ? BLACK_IS_ZERO : RGB);
        planes = code(PLANAR_CONFIGURATION, 1) == PLANAR ? samples : 1;
    }

    static Picture decode(byte[] file, SizeLimit limit) throws IOException {
        TiffDirectory tags = TiffDirectory.first(ByteBuffer.wrap(file));
        if (tags.isCutOff()) {
            throw new EOFException();
        }
        return new TiffFile(tags).read(file, limit).upright((int) tags.number(ORIENTATION, 1));
    }

    private Picture read(byte[] file, SizeLimit limit) throws IOException {
        checkVariant();
        long width = tags.number(IMAGE_WIDTH, 0);
        long height = tags.number(IMAGE_LENGTH, 0);
        limit.check(width, height, bytesPerPixel());
        long uncompressedBits = compression == UNCOMPRESSED && colourSpace != YCBCR ? bits * samples / planes : 0;
        TiffSegments segments = TiffSegments.read(file, tags, planes, uncompressedBits, limit);
        if (planes > 1 && colourSpace == YCBCR && segments.data().size() > planes) {
            throw unsupported("a TIFF with YCbCr in separate planes of several strips or tiles");
        }
        if (compression == OLD_JPEG) {
            return JpegInTiff.decodeOldStyle(file, tags, segments, limit);
        }
        if (compression == JPEG) {
            segments = JpegInTiff.checked(tags, segments, samples, bytesPerPixel(), limit);
        }
        byte[] image = segments.write(tags);
        int dataEnd = TiffDirectory.HEADER_BYTES
                + segments.data().stream().mapToInt(ByteBuffer::remaining).sum();
        try (ImageIoReader reader =
                new ImageIoReader(Codecs.TIFF, image, new JpegScanData(image, 0, dataEnd, 0)::showsLoss)) {
            // Tags that contradict each other can give the reader more bands than the file declares.
            limit.check(width, height, Math.max(bytesPerPixel(), withCopies(readerBytesPerPixel(reader))));
            return hasWideSamples() ? wideSamples(reader) : reader.read();
        }
    }

    private void checkVariant() throws IOException {
        if (samples < 1 || bits < 1 || bits > 128) {
            throw new IOException("it has " + samples + " samples a pixel, of " + bits + " bits");
        }
        if (samples > MAX_SAMPLES) {
            throw SizeLimit.tooLarge("the TIFF has " + samples + " samples a pixel; the limit is " + MAX_SAMPLES);
        }
        if (!COMPRESSIONS.contains(compression)) {
            throw unsupported("a TIFF with " + OTHER_COMPRESSIONS.getOrDefault(compression, "type " + compression)
                    + " compression");
        }
        if (!COLOUR_SPACES.contains(colourSpace)) {
            throw unsupported("a TIFF of raw sensor data or another colour space (photometric interpretation "
                    + colourSpace + ")");
        }
        if (sampleFormat >= COMPLEX || (hasWideSamples() && (colourSpace > RGB || compression == JPEG))) {
            throw unsupported("a TIFF with " + describeSamples());
        }
        if (planes > 1 && (compression == JPEG || compression == OLD_JPEG)) {
            throw unsupported("a TIFF with JPEG compression in separate planes");
        }
        if (code(INK_SET, 1) != 1) {
            throw unsupported("a TIFF with inks other than CMYK");
        }
        if (code(PREDICTOR, 1) > 3) {
            throw unsupported("a TIFF with predictor " + code(PREDICTOR, 1));
        }
        if (((code(T4_OPTIONS, 0) | code(T6_OPTIONS, 0)) & FAX_UNCOMPRESSED_MODE) != 0) {
            throw unsupported("a TIFF with CCITT's uncompressed mode");
        }
    }

    private double readerBytesPerPixel(ImageIoReader reader) throws IOException {
        try {
            return reader.bytesPerPixel();
        } catch (IIOException | IllegalArgumentException e) {
            if (String.valueOf(e.getMessage()).matches("(?is).*(unsupported|not supported|bad value for dataType).*")) {
                throw unsupported("a TIFF with " + describeSamples());
            }
            throw e;
        }
    }

    /** Whether the samples' type leaves open which values are black and white. */
    private boolean hasWideSamples() {
        return sampleFormat == SIGNED || sampleFormat == FLOAT || bits >= 32;
    }

    private Picture wideSamples(ImageIoReader reader) throws IOException {
        WideSamples.Type type =
                switch (sampleFormat) {
                    case FLOAT -> WideSamples.Type.FLOAT;
                    case SIGNED -> bits == 8 ? WideSamples.Type.SIGNED_BYTE : WideSamples.Type.SIGNED;
                    default -> WideSamples.Type.UNSIGNED;
                };
        if (type != WideSamples.Type.FLOAT && bits > 32) {
            throw unsupported("a TIFF with " + describeSamples());
        }
        return new WideSamples(reader.readRaster(), type, colourSpace == RGB ? 3 : 1)
                .toPicture(colourSpace == WHITE_IS_ZERO);
    }

    /** The reader widens a sample to 1, 2, 4 or 8 bytes and a float to at least 4. */
    private double bytesPerPixel() {
        int sampleBytes = bits > 32 ? 8 : bits > 16 || sampleFormat == FLOAT ? 4 : bits > 8 ? 2 : 1;
        return withCopies((double) samples * sampleBytes);
    }

    /** The reader copies a raster that it returns, and the picture is a copy too. */
    private double withCopies(double rasterBytes) {
        return (hasWideSamples() ? 2 : 1) * rasterBytes + SizeLimit.PICTURE_BYTES;
    }

    private String describeSamples() {
        String type =
                switch (sampleFormat) {
                    case SIGNED -> "signed";
                    case FLOAT -> "floating-point";
                    default -> sampleFormat >= COMPLEX ? "complex" : "unsigned";
                };
        return samples + " " + type + " samples a pixel, of " + bits + " bits, in photometric interpretation "
                + colourSpace;
    }

    private int code(TiffTag tag, int fallback) throws IOException {
        return (int) Math.min(Integer.MAX_VALUE, tags.number(tag, fallback));
    }
}
