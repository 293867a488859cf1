package io.millrace.engine.image;

import io.millrace.engine.internal.support.RecordDeadline;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.IndexColorModel;
import java.util.Set;

/** Converts the pixels of any of Java's image types to bytes of blue, green and red. */
final class Pixels {
    private static final Set<Integer> PLAIN_SPACES =
            Set.of(ColorSpace.TYPE_RGB, ColorSpace.TYPE_GRAY, ColorSpace.TYPE_CMYK);

    private Pixels() {}

    /** The picture of an image that nobody else holds, without a copy where its pixels have this form already. */
    static Picture take(BufferedImage image) {
        byte[] bgr = image.getType() == BufferedImage.TYPE_3BYTE_BGR
                        && image.getRaster().getDataBuffer() instanceof DataBufferByte buffer
                        && buffer.getSize() == 3 * image.getWidth() * image.getHeight()
                ? buffer.getData()
                : copy(image);
        return new Picture(bgr, image.getWidth(), image.getHeight());
    }

    static byte[] copy(BufferedImage image) {
        byte[] bgr = new byte[Math.multiplyExact(3, image.getWidth() * image.getHeight())];
        if (holdsPlainSamples(image.getColorModel())) {
            copySamples(image, bgr);
        } else {
            copyColours(image, bgr);
        }
        return bgr;
    }

    static void put(byte[] bgr, int at, int rgb) {
        bgr[at] = (byte) rgb;
        bgr[at + 1] = (byte) (rgb >> 8);
        bgr[at + 2] = (byte) (rgb >> 16);
    }

    private static boolean holdsPlainSamples(ColorModel model) {
        return !(model instanceof IndexColorModel)
                && PLAIN_SPACES.contains(model.getColorSpace().getType())
                && model.getTransferType() != DataBuffer.TYPE_FLOAT
                && model.getTransferType() != DataBuffer.TYPE_DOUBLE;
    }

    /** Java takes grey to be linear, so asking it for colours would brighten a grey picture. */
    private static void copySamples(BufferedImage image, byte[] bgr) {
        ColorModel model = image.getColorModel();
        int width = image.getWidth();
        int bands = image.getRaster().getNumBands();
        int colours = model.getNumColorComponents();
        boolean premultiplied = model.isAlphaPremultiplied();
        int[] samples = new int[width * bands];
        for (int y = 0; y < image.getHeight(); y++) {
            RecordDeadline.current().check();
            image.getRaster().getPixels(0, y, width, 1, samples);
            for (int band = 0; band < colours + (premultiplied ? 1 : 0); band++) {
                scaleToBytes(samples, band, bands, model.getComponentSize(band));
            }
            for (int channel = 0; channel < 3; channel++) {
                int band = colours == 1 ? 0 : 2 - channel;
                for (int x = 0; x < width; x++) {
                    int value = samples[x * bands + band];
                    if (colours == 4) {
                        value = ((255 - value) * (255 - samples[x * bands + 3]) + 127) / 255;
                    } else if (premultiplied) {
                        value = Math.min(255, 255 * value / Math.max(1, samples[x * bands + colours]));
                    }
                    bgr[3 * (y * width + x) + channel] = (byte) value;
                }
            }
        }
    }

    private static void scaleToBytes(int[] samples, int band, int bands, int bits) {
        long max = (1L << bits) - 1;
        double scale = 255.0 / (double) max;
        for (int i = band; bits != 8 && i < samples.length; i += bands) {
            samples[i] = (int) ((double) (samples[i] & max) * scale + 0.5);
        }
    }

    private static void copyColours(BufferedImage image, byte[] bgr) {
        int[] row = new int[image.getWidth()];
        for (int y = 0, at = 0; y < image.getHeight(); y++) {
            RecordDeadline.current().check();
            for (int rgb : image.getRGB(0, y, row.length, 1, row, 0, row.length)) {
                put(bgr, at, rgb);
                at += 3;
            }
        }
    }
}
