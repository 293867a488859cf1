package io.millrace.engine.image;

import com.twelvemonkeys.imageio.util.ProgressListenerBase;
import io.millrace.engine.internal.support.RecordDeadline;
import java.awt.image.Raster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.plugins.jpeg.JPEGHuffmanTable;
import javax.imageio.plugins.jpeg.JPEGImageReadParam;
import javax.imageio.plugins.jpeg.JPEGQTable;
import javax.imageio.spi.ImageReaderSpi;
import javax.imageio.stream.ImageInputStreamImpl;

/**
 * An ImageIO reader on one file. It stops at the record's deadline, and returns no picture that the reader had to fill
 * in. Readers trust their input, so the file must have been checked and stripped of its metadata.
 */
final class ImageIoReader implements AutoCloseable {
    /** Readers only warn of these, and leave the rest of the picture grey or black. */
    private static final Pattern LOST_PIXELS = Pattern.compile(
            "premature|truncated file|bad huffman|bad arithmetic|instead of RST|unexpected end",
            Pattern.CASE_INSENSITIVE);

    private final ImageReader reader;
    private final Input input;
    private final List<String> losses = new ArrayList<>();

    ImageIoReader(ImageReaderSpi codec, byte[] file) throws IOException {
        this(codec, file, warning -> false);
    }

    /** With a test for further warnings that mean lost pixels. */
    ImageIoReader(ImageReaderSpi codec, byte[] file, Predicate<String> meansLoss) throws IOException {
        reader = codec.createReaderInstance();
        reader.addIIOReadWarningListener((source, warning) -> {
            if (losses.isEmpty() && (LOST_PIXELS.matcher(warning).find() || meansLoss.test(warning))) {
                losses.add(warning);
            }
        });
        reader.addIIOReadProgressListener(new ProgressListenerBase() {
            @Override
            public void imageProgress(ImageReader source, float percent) {
                RecordDeadline.current().check();
            }
        });
        input = new Input(file);
        reader.setInput(input, false, true);
    }

    /** Reads the picture, if the size and pixel type in its header are within the limit. */
    Picture read(SizeLimit limit) throws IOException {
        limit.check(reader.getWidth(0), reader.getHeight(0), 0);
        limit.check(reader.getWidth(0), reader.getHeight(0), bytesPerPixel() + SizeLimit.PICTURE_BYTES);
        return read();
    }

    /** Reads a picture whose size the caller has checked. */
    Picture read() throws IOException {
        return Pixels.take(complete(reader.read(0, parameters())));
    }

    /** Reads the samples as they are stored. */
    Raster readRaster() throws IOException {
        return complete(reader.readRaster(0, parameters()));
    }

    /** The size of a pixel as the reader returns it. Throws if the reader has no pixel type for the file. */
    double bytesPerPixel() throws IOException {
        return Arrays.stream(reader.getRawImageType(0).getSampleModel().getSampleSize())
                        .sum()
                / 8.0;
    }

    @Override
    public void close() {
        reader.dispose();
        input.close();
    }

    private <T> T complete(T pixels) throws IOException {
        RecordDeadline.current().check();
        if (!losses.isEmpty()) {
            throw new IOException(losses.get(0));
        }
        return pixels;
    }

    /** A USB camera's MJPEG frames leave out the standard's Huffman tables. These serve only where a file has none. */
    private ImageReadParam parameters() throws IOException {
        ImageReadParam parameters = reader.getDefaultReadParam();
        ImageTypeSpecifier stored = reader.getRawImageType(0);
        if (stored.getColorModel().isAlphaPremultiplied()) {
            // The TIFF reader would put these samples into a type that is not premultiplied.
            parameters.setDestinationType(stored);
        }
        if (parameters instanceof JPEGImageReadParam jpeg) {
            jpeg.setDecodeTables(
                    new JPEGQTable[] {JPEGQTable.K1Div2Luminance, JPEGQTable.K2Div2Chrominance},
                    new JPEGHuffmanTable[] {JPEGHuffmanTable.StdDCLuminance, JPEGHuffmanTable.StdDCChrominance},
                    new JPEGHuffmanTable[] {JPEGHuffmanTable.StdACLuminance, JPEGHuffmanTable.StdACChrominance});
        }
        return parameters;
    }

    /** The file as a stream that polls the deadline, since not every reader heeds {@link ImageReader#abort}. */
    private static final class Input extends ImageInputStreamImpl {
        /** Some readers take a few bytes at a time, and the clock costs more than that. */
        private static final int BYTES_BETWEEN_POLLS = 256;

        private final RecordDeadline deadline = RecordDeadline.current();
        private byte[] file;
        private long unpolledBytes;

        Input(byte[] file) {
            this.file = file;
        }

        @Override
        public int read() {
            poll(1);
            bitOffset = 0;
            return streamPos < file.length ? file[(int) streamPos++] & 0xff : -1;
        }

        @Override
        public int read(byte[] buffer, int offset, int length) {
            poll(length);
            bitOffset = 0;
            if (streamPos >= file.length) {
                return length == 0 ? 0 : -1;
            }
            int count = (int) Math.min(length, file.length - streamPos);
            System.arraycopy(file, (int) streamPos, buffer, offset, count);
            streamPos += count;
            return count;
        }

        /**
         * TwelveMonkeys refuses a picture that is far larger than its file, as a blank page is. {@link SizeLimit}
         * guards the memory, so the file is reported as large enough for any picture.
         */
        @Override
        public long length() {
            return Integer.MAX_VALUE;
        }

        /** The superclass has a finalizer, which would keep the file on the heap for a further collection. */
        @Override
        public void close() {
            file = new byte[0];
        }

        private void poll(int bytes) {
            unpolledBytes += bytes;
            if (unpolledBytes >= BYTES_BETWEEN_POLLS) {
                unpolledBytes = 0;
                deadline.check();
            }
        }
    }
}
