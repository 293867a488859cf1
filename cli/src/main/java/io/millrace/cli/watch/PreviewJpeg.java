package io.millrace.cli.watch;

import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Picture;
import java.util.Arrays;

/** Makes a picture small enough to send many times a second. */
final class PreviewJpeg {
    private PreviewJpeg() {}

    /** A JPEG that is at least about as wide as asked, unless the picture is narrower. */
    static byte[] of(Picture picture, int width) {
        int factor = Math.min(picture.height(), (int) (picture.width() * 1.2 / width));
        return new Drawing(factor < 2 ? picture : shrunk(picture, Math.min(factor, picture.width()))).toJpeg();
    }

    /** Each pixel is the mean of a square of the original's. */
    private static Picture shrunk(Picture picture, int factor) {
        byte[] from = picture.toBgr();
        int width = picture.width() / factor;
        int height = picture.height() / factor;
        byte[] to = new byte[3 * width * height];
        int[] sums = new int[3 * width];
        for (int y = 0; y < height; y++) {
            Arrays.fill(sums, 0);
            for (int row = y * factor; row < (y + 1) * factor; row++) {
                int at = 3 * row * picture.width();
                for (int sum = 0; sum < sums.length; sum += 3) {
                    for (int column = 0; column < factor; column++) {
                        sums[sum] += from[at++] & 0xff;
                        sums[sum + 1] += from[at++] & 0xff;
                        sums[sum + 2] += from[at++] & 0xff;
                    }
                }
            }
            for (int i = 0; i < sums.length; i++) {
                to[y * sums.length + i] = (byte) (sums[i] / (factor * factor));
            }
        }
        return Picture.ofBgr(to, width, height, 1);
    }
}
