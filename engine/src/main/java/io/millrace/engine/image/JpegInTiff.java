package io.millrace.engine.image;

import static io.millrace.engine.image.FileFormat.within;
import static io.millrace.engine.image.TiffTag.IMAGE_LENGTH;
import static io.millrace.engine.image.TiffTag.IMAGE_WIDTH;
import static io.millrace.engine.image.TiffTag.JPEG_INTERCHANGE_FORMAT;
import static io.millrace.engine.image.TiffTag.JPEG_INTERCHANGE_FORMAT_LENGTH;
import static io.millrace.engine.image.TiffTag.JPEG_TABLES;

import io.millrace.engine.internal.support.RecordDeadline;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The JPEG streams inside a TIFF. Each has a size of its own, which libjpeg allocates whatever the TIFF declares. */
final class JpegInTiff {
    /** Writers may round a segment up to whole blocks. */
    private static final int MAX_PADDING = 32;

    private JpegInTiff() {}

    /** The segments without their metadata, if each has the size that the directory gives it. Also cleans the tables. */
    static TiffSegments checked(
            TiffDirectory tags, TiffSegments segments, int samples, double bytesPerPixel, SizeLimit limit)
            throws IOException {
        if (tags.has(JPEG_TABLES)) {
            tags.set(JPEG_TABLES, JpegFile.tables(tags.bytes(JPEG_TABLES)));
        }
        long width = tags.number(IMAGE_WIDTH, 0);
        long height = tags.number(IMAGE_LENGTH, 0);
        List<ByteBuffer> cleaned = new ArrayList<>();
        long scannedPixels = 0;
        for (ByteBuffer segment : segments.data()) {
            RecordDeadline.current().check();
            byte[] stream = new byte[segment.remaining()];
            segment.get(segment.position(), stream);
            JpegFile jpeg = JpegFile.parse(stream);
            JpegFrame frame = jpeg.frame();
            long left = (long) (cleaned.size() % segments.across()) * segments.width();
            long top = (long) (cleaned.size() / segments.across()) * segments.height();
            if (!covers(frame.width(), width - left, segments.width())
                    || !covers(frame.height(), height - top, segments.height())
                    || frame.components() != samples) {
                throw new IOException("a tile or strip of " + segments.width() + " x " + segments.height() + " x "
                        + samples + " samples holds a JPEG of " + frame.width() + " x " + frame.height() + " x "
                        + frame.components());
            }
            if (frame.isLossless()) {
                throw FileFormat.unsupported("a TIFF with lossless JPEG compression");
            }
            double segmentBytes = (double) frame.pixels() * (jpeg.bufferBytesPerPixel() + samples);
            limit.check(
                    width, height, bytesPerPixel - SizeLimit.PICTURE_BYTES + segmentBytes / (double) (width * height));
            scannedPixels += jpeg.scannedPixels();
            JpegFile.checkWork(scannedPixels, limit);
            cleaned.add(ByteBuffer.wrap(jpeg.image()));
        }
        return new TiffSegments(segments.width(), segments.height(), segments.across(), segments.down(), cleaned);
    }

    /** Decodes the withdrawn scheme of TIFF 6.0, where the file holds one JPEG stream, whole or as a header and a strip. */
    static Picture decodeOldStyle(byte[] file, TiffDirectory tags, TiffSegments segments, SizeLimit limit)
            throws IOException {
        ByteBuffer strip = segments.data().get(0);
        long header = tags.number(JPEG_INTERCHANGE_FORMAT, 0);
        int start = JpegFile.startsAt(file, header) ? (int) header : strip.position();
        long headerEnd = start + tags.number(JPEG_INTERCHANGE_FORMAT_LENGTH, 0);
        boolean apart = headerEnd > start && headerEnd < strip.position();
        if (!JpegFile.startsAt(file, start) || (segments.data().size() > 1 && (apart || start == strip.position()))) {
            throw FileFormat.unsupported("a TIFF with old-style JPEG compression that is not one JPEG stream");
        }
        int end = apart
                ? within(file, headerEnd)
                : segments.data().stream().mapToInt(ByteBuffer::limit).reduce(start, Math::max);
        end = Math.max(end, (int) Math.min(headerEnd, file.length));
        ByteBuffer stream = ByteBuffer.allocate(end - start + (apart ? strip.remaining() : 0) + 2);
        stream.put(file, start, end - start);
        if (apart) {
            stream.put(strip);
        }
        JpegFile jpeg = JpegFile.parse(stream.putShort((short) 0xffd9).array());
        JpegFrame frame = jpeg.frame();
        if (frame.width() != tags.number(IMAGE_WIDTH, 0) || frame.height() != tags.number(IMAGE_LENGTH, 0)) {
            throw new IOException("it holds a JPEG of another size, " + frame.width() + " x " + frame.height());
        }
        return jpeg.read(limit);
    }

    private static boolean covers(int jpegLength, long restOfPicture, int segmentLength) {
        return jpegLength >= Math.min(restOfPicture, segmentLength) && jpegLength < segmentLength + MAX_PADDING;
    }
}
