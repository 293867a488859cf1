package io.millrace.engine.image;

import static io.millrace.engine.image.FileFormat.within;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a JPEG from the segments that its pixels depend on. The colour profile is not among them: models are trained
 * on the samples as they are stored.
 */
final class JpegFile {
    private static final int END_OF_IMAGE = 0xd9;
    private static final int START_OF_SCAN = 0xda;
    private static final int RESTART_INTERVAL = 0xdd;
    private static final int JFIF = 0xe0;
    private static final int EXIF = 0xe1;
    private static final int ADOBE = 0xee;
    private static final int JPEG_LS = 0xf7;

    /** Huffman tables, arithmetic conditioning, quantization tables and the restart interval. */
    private static final Set<Integer> TABLES = Set.of(0xc4, 0xcc, 0xdb, RESTART_INTERVAL);

    /** Each scan costs a pass over all the pixels. Encoders write 10, or 18 for CMYK. */
    private static final int MAX_SCANS = 64;

    private static final int MAX_SCANS_AT_PIXEL_LIMIT = 20;

    /** The readers make large objects of each segment and table. */
    private static final int MAX_SEGMENTS = 512;

    private static final int MAX_HEADER_BYTES = 256 << 10;

    private final ByteBuffer image;
    private ByteBuffer exif = Exif.NONE;
    private @Nullable JpegFrame frame;
    private int scans;
    private boolean adobe;
    private boolean partialScan;
    private int restartInterval;

    /** How many of the components' coefficients have had their last bit in a progressive scan. */
    private int finalCoefficients;

    private int firstScanAt;
    private int segments;
    private int headerBytes;

    private JpegFile(int sizeBytes) {
        image = ByteBuffer.allocate(sizeBytes);
    }

    static Picture decode(byte[] file, SizeLimit limit) throws IOException {
        JpegFile jpeg = parse(file);
        return jpeg.read(limit).upright(Exif.orientation(jpeg.exif));
    }

    static boolean startsAt(byte[] file, long at) {
        return at < file.length - 1 && file[(int) at] == (byte) 0xff && file[(int) at + 1] == (byte) 0xd8;
    }

    /** Walks a file to its end marker. */
    static JpegFile parse(byte[] file) throws IOException {
        if (!startsAt(file, 0)) {
            throw new IOException("its JPEG data has no start marker");
        }
        JpegFile jpeg = new JpegFile(file.length);
        jpeg.image.put(file, 0, 2);
        int at = nextMarker(file, 2);
        while ((file[at + 1] & 0xff) != END_OF_IMAGE) {
            int length = ByteBuffer.wrap(file).getChar(within(file, at + 4L) - 2);
            int end = at + 2 + Math.max(2, length);
            int next = nextMarker(file, end);
            jpeg.add(file, at, end, next);
            at = next;
        }
        if (jpeg.lacksScans() && JpegScanData.endsInRun(file, at)) {
            throw new IOException("its last scans are lost");
        }
        jpeg.image.put(file, at, 2);
        return jpeg;
    }

    /** A cleaned copy of a stream that holds only tables, which the JPEGs of a TIFF share. */
    static byte[] tables(byte[] file) throws IOException {
        JpegFile tables = parse(file);
        if (tables.frame != null) {
            throw new IOException("its JPEG tables hold a picture");
        }
        return tables.image();
    }

    static void checkWork(long scannedPixels, SizeLimit limit) {
        if (scannedPixels > MAX_SCANS_AT_PIXEL_LIMIT * limit.maxPixels()) {
            throw SizeLimit.tooLarge("the JPEG's scans pass over " + scannedPixels + " pixels; the limit is "
                    + MAX_SCANS_AT_PIXEL_LIMIT * limit.maxPixels());
        }
    }

    JpegFrame frame() throws IOException {
        if (frame == null || scans == 0) {
            throw new IOException("it has no picture");
        }
        return frame;
    }

    /** The file without its metadata. */
    byte[] image() {
        return Arrays.copyOf(image.array(), image.position());
    }

    long scannedPixels() throws IOException {
        return scans * frame().pixels();
    }

    /** What the decoder holds beside the picture. For several scans that is every coefficient, in native memory. */
    double bufferBytesPerPixel() throws IOException {
        JpegFrame header = frame();
        if (header.isLossless()) {
            return (double) (Integer.BYTES + Short.BYTES) * header.components();
        }
        return header.isProgressive() || scans > 1 || partialScan ? Short.BYTES * header.samplesPerPixel() : 0;
    }

    /** The picture as it is stored. */
    Picture read(SizeLimit limit) throws IOException {
        JpegFrame header = frame();
        // All but plain YCbCr may be decoded to a raster first.
        int rasterBytes = header.hasJfifIds() && !adobe ? 0 : header.components();
        limit.check(header.width(), header.height(), SizeLimit.PICTURE_BYTES + rasterBytes + bufferBytesPerPixel());
        checkWork(scannedPixels(), limit);
        int dataEnd = image.position() - 2;
        if (dataEnd - firstScanAt < header.minDataBytes()) {
            throw new EOFException();
        }
        boolean counted = restartInterval > 0 && scans == 1 && !header.isLossless();
        JpegScanData data = new JpegScanData(
                image.array(), firstScanAt, dataEnd, counted ? (header.mcus() - 1) / restartInterval : 0);
        try (ImageIoReader reader = new ImageIoReader(Codecs.JPEG, image.array(), data::showsLoss)) {
            return reader.read();
        } catch (IOException e) {
            // Only some builds of the JDK have a libjpeg that decodes it.
            if (header.isArithmetic()
                    && String.valueOf(e.getMessage()).matches("(?i).*(arithmetic coding|SOF type).*")) {
                throw FileFormat.unsupported("a JPEG with arithmetic coding");
            }
            throw e;
        }
    }

    /** Takes the segment from {@code at} to {@code end}. A scan's coded data follows it, up to {@code next}. */
    private void add(byte[] file, int at, int end, int next) throws IOException {
        int marker = file[at + 1] & 0xff;
        ByteBuffer content = ByteBuffer.wrap(file).slice(at + 4, end - at - 4);
        if (marker == START_OF_SCAN) {
            keep(file, at, end);
            startScan(content);
            image.put(file, end, next - end);
        } else if (TABLES.contains(marker) || (marker == ADOBE && startsWith(content, "Adobe"))) {
            adobe |= marker == ADOBE;
            restartInterval = marker == RESTART_INTERVAL ? content.getChar(0) : restartInterval;
            keep(file, at, end);
        } else if (marker == JFIF && startsWith(content, "JFIF")) {
            keep(file, at, end);
        } else if (marker <= 0xcf) {
            if (frame != null) {
                throw new IOException("it has two frame headers");
            }
            frame = JpegFrame.read(marker, content);
            keep(file, at, end);
        } else if (marker == EXIF && exif.limit() == 0 && Exif.hasPrefix(content)) {
            exif = content;
        } else if (marker == JPEG_LS && frame == null) {
            throw FileFormat.unsupported("JPEG-LS");
        }
    }

    private void startScan(ByteBuffer header) throws IOException {
        if (frame == null || header.limit() < 4 || header.limit() != 4 + 2 * header.get(0)) {
            throw new IOException("the header of a scan is wrong");
        }
        if (++scans > MAX_SCANS) {
            throw SizeLimit.tooLarge("the JPEG has more than " + MAX_SCANS + " scans");
        }
        firstScanAt = scans == 1 ? image.position() : firstScanAt;
        partialScan |= header.get(0) < frame.components();
        int last = header.limit() - 1;
        if ((header.get(last) & 0xf) == 0) {
            finalCoefficients += header.get(0) * (header.get(last - 1) - header.get(last - 2) + 1);
        }
        if (!frame.isProgressive() && !frame.isLossless()) {
            // Phones leave these unused fields wrong. libjpeg would warn of that, and it gives only its first warning.
            image.put(image.position() - 3, new byte[] {0, 63, 0});
        }
    }

    /** The standard allows a progressive JPEG to stop before its coefficients are complete. */
    private boolean lacksScans() {
        return frame != null && frame.isProgressive() && finalCoefficients < 64 * frame.components();
    }

    private void keep(byte[] file, int at, int end) {
        headerBytes += end - at;
        if (++segments > MAX_SEGMENTS || headerBytes > MAX_HEADER_BYTES) {
            throw SizeLimit.tooLarge("the JPEG's tables and headers are more than " + MAX_SEGMENTS + " segments or "
                    + MAX_HEADER_BYTES + " bytes");
        }
        image.put(file, at, end - at);
    }

    private static boolean startsWith(ByteBuffer content, String name) {
        return content.limit() >= name.length()
                && name.contentEquals(StandardCharsets.ISO_8859_1.decode(content.slice(0, name.length())));
    }

    /** Skips coded data, with its escaped bytes and restart markers, and padding. */
    private static int nextMarker(byte[] file, int from) throws EOFException {
        for (int at = from; at < file.length - 1; at++) {
            if (file[at] == (byte) 0xff) {
                int code = file[at + 1] & 0xff;
                if (code >= 0xc0 && code != 0xff && (code < 0xd0 || code > 0xd8)) {
                    return at;
                }
            }
        }
        throw new EOFException();
    }
}
