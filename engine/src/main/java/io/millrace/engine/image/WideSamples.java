package io.millrace.engine.image;

import io.millrace.engine.internal.support.RecordDeadline;
import java.awt.image.Raster;
import java.util.DoubleSummaryStatistics;
import java.util.Locale;

/**
 * A TIFF's floating-point, signed or 32-bit samples. The format does not say which of their values is white, so they
 * are read only where their range shows one of the usual scales.
 *
 * @param colours 1 for grey, 3 for RGB
 */
record WideSamples(Raster raster, Type type, int colours) {
    enum Type {
        FLOAT,
        SIGNED_BYTE,
        SIGNED,
        UNSIGNED
    }

    private static final double MAX_UNSIGNED = 0x1p32 - 1;

    /** Resampling leaves floats a little outside their scale. */
    private static final double OVERSHOOT = 0.1;

    /** A picture whose brightest sample is below this part of a scale is more likely to be in another. */
    private static final double MIN_BRIGHTEST = 1.0 / 16;

    Picture toPicture(boolean whiteIsZero) {
        int width = raster.getWidth();
        double[] row = new double[width];
        double toByte = 255 / white(row);
        byte[] bgr = new byte[3 * width * raster.getHeight()];
        for (int y = 0; y < raster.getHeight(); y++) {
            for (int channel = 0; channel < 3; channel++) {
                read(y, colours == 1 ? 0 : 2 - channel, row);
                for (int x = 0; x < width; x++) {
                    int value = (int) (Math.max(0, Math.min(255, row[x] * toByte)) + 0.5);
                    bgr[3 * (y * width + x) + channel] = (byte) (whiteIsZero ? 255 - value : value);
                }
            }
        }
        return new Picture(bgr, width, raster.getHeight());
    }

    private double white(double[] row) {
        DoubleSummaryStatistics range = new DoubleSummaryStatistics();
        boolean whole = true;
        for (int y = 0; y < raster.getHeight(); y++) {
            for (int band = 0; band < colours; band++) {
                for (double sample : read(y, band, row)) {
                    range.accept(sample);
                    whole &= sample == Math.rint(sample);
                }
            }
        }
        double margin = type == Type.FLOAT ? OVERSHOOT : 0;
        if (type == Type.FLOAT && fits(range, 1, margin)) {
            return 1;
        }
        if (whole ? fits(range, 255, 0) : fits(range, 255, margin) && range.getMax() >= 255 * MIN_BRIGHTEST) {
            return 255;
        }
        if (type == Type.UNSIGNED && range.getMax() >= MAX_UNSIGNED * MIN_BRIGHTEST) {
            return MAX_UNSIGNED;
        }
        throw FileFormat.unsupported(String.format(
                Locale.ROOT,
                "a TIFF with %s samples from %.4g to %.4g, which do not show what is black and what is white",
                type == Type.FLOAT ? "floating-point" : type == Type.UNSIGNED ? "32-bit" : "signed",
                range.getMin(),
                range.getMax()));
    }

    private static boolean fits(DoubleSummaryStatistics range, double white, double margin) {
        return range.getMin() >= -margin * Math.min(white, range.getMax()) && range.getMax() <= (1 + margin) * white;
    }

    /** Java's rasters take bytes to be unsigned, and ints to be signed. */
    private double[] read(int y, int band, double[] row) {
        RecordDeadline.current().check();
        raster.getSamples(0, y, row.length, 1, band, row);
        for (int x = 0; x < row.length; x++) {
            if (type == Type.SIGNED_BYTE) {
                row[x] = (byte) (int) row[x];
            } else if (type == Type.UNSIGNED) {
                row[x] = (double) Integer.toUnsignedLong((int) row[x]);
            }
        }
        return row;
    }
}
