package io.millrace.engine.image;

import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import javax.imageio.ImageWriter;
import javax.imageio.spi.ImageWriterSpi;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** A copy of a picture to draw on. Colours are {@code 0xRRGGBB}; lines and letters grow with the picture's size. */
public final class Drawing {
    private static final int[] PALETTE = {
        0x00e060, 0xff5050, 0x40a0ff, 0xffd000, 0xff70e0, 0x00e0e0, 0xff9020, 0xb090ff, 0xb0e030, 0xffb0a0
    };
    private static final int PIXELS_PER_STROKE = 400;

    private final BufferedImage image;
    private final int stroke;

    public Drawing(Picture picture) {
        image = new BufferedImage(picture.width(), picture.height(), BufferedImage.TYPE_INT_RGB);
        stroke = 1 + Math.max(picture.width(), picture.height()) / PIXELS_PER_STROKE;
        int[] row = new int[picture.width()];
        for (int y = 0; y < picture.height(); y++) {
            for (int x = 0; x < row.length; x++) {
                row[x] = picture.rgb(x, y);
            }
            image.getRaster().setDataElements(0, y, row.length, 1, row);
        }
    }

    /** A light colour that differs from those of the numbers near this one. */
    public static int colour(int number) {
        return PALETTE[Math.floorMod(number, PALETTE.length)];
    }

    /** Outlines a box, and writes a label at its top left corner. */
    public Drawing box(Box box, String label, int rgb) {
        line(box.x1(), box.y1(), box.x2(), box.y1(), rgb);
        line(box.x2(), box.y1(), box.x2(), box.y2(), rgb);
        line(box.x2(), box.y2(), box.x1(), box.y2(), rgb);
        line(box.x1(), box.y2(), box.x1(), box.y1(), rgb);
        if (!label.isEmpty()) {
            label(Glyphs.plain(label), (int) box.x1(), (int) box.y1(), rgb);
        }
        return this;
    }

    public Drawing line(double x1, double y1, double x2, double y2, int rgb) {
        int steps = (int) Math.max(1, Math.min(Math.hypot(x2 - x1, y2 - y1), 1 << 20));
        for (int step = 0; step <= steps; step++) {
            double x = x1 + (x2 - x1) * step / steps;
            double y = y1 + (y2 - y1) * step / steps;
            fill((int) Math.round(x - stroke / 2.0), (int) Math.round(y - stroke / 2.0), stroke, stroke, rgb);
        }
        return this;
    }

    /** Writes a label inside a box, on the given line up from its bottom left corner. */
    public Drawing caption(Box box, int line, String text, int rgb) {
        int bottom = (int) box.y2() - line * (Glyphs.HEIGHT + 2) * stroke;
        label(Glyphs.plain(text), (int) box.x1(), bottom, rgb);
        return this;
    }

    /** Marks a point with a small square. */
    public Drawing dot(Point point, int rgb) {
        int side = 2 * stroke + 2;
        fill((int) Math.round(point.x() - side / 2.0), (int) Math.round(point.y() - side / 2.0), side, side, rgb);
        return this;
    }

    /** Mixes a colour into the pixels whose centres are in a polygon, by the even-odd rule. */
    public Drawing shade(List<Point> polygon, int rgb, double opacity) {
        double top = polygon.stream().mapToDouble(Point::y).min().orElse(0);
        double bottom = polygon.stream().mapToDouble(Point::y).max().orElse(0);
        double[] crossings = new double[polygon.size()];
        for (int y = (int) Math.max(0, top); y < Math.min(image.getHeight(), bottom); y++) {
            int count = 0;
            for (int i = 0; i < polygon.size(); i++) {
                Point from = polygon.get(i);
                Point to = polygon.get((i + 1) % polygon.size());
                if ((from.y() <= y + 0.5) != (to.y() <= y + 0.5)) {
                    crossings[count++] = from.x() + (to.x() - from.x()) * (y + 0.5 - from.y()) / (to.y() - from.y());
                }
            }
            Arrays.sort(crossings, 0, count);
            for (int i = 0; i < count; i += 2) {
                long end = Math.min(image.getWidth(), Math.round(crossings[i + 1]));
                for (int x = (int) Math.max(0, Math.round(crossings[i])); x < end; x++) {
                    tint(x, y, rgb, opacity);
                }
            }
        }
        return this;
    }

    /** Mixes a colour into one pixel, with an opacity from 0 to 1. */
    public Drawing tint(int x, int y, int rgb, double opacity) {
        int old = image.getRGB(x, y);
        int mixed = 0;
        for (int shift = 0; shift < 24; shift += 8) {
            mixed |= (int) Math.round((old >> shift & 0xff) * (1 - opacity) + (rgb >> shift & 0xff) * opacity) << shift;
        }
        image.setRGB(x, y, mixed);
        return this;
    }

    /** A copy of what has been drawn so far. */
    public Picture toPicture() {
        return Picture.of(image);
    }

    public byte[] toJpeg() {
        return encode(Codecs.JPEG_WRITER);
    }

    public byte[] toPng() {
        return encode(Codecs.PNG_WRITER);
    }

    private void label(String text, int x, int bottom, int rgb) {
        int advance = (Glyphs.WIDTH + 1) * stroke;
        int width = text.length() * advance + stroke;
        int height = (Glyphs.HEIGHT + 2) * stroke;
        int left = Math.max(0, Math.min(x, image.getWidth() - width));
        int top = Math.max(0, bottom - height);
        fill(left, top, width, height, rgb);
        for (int i = 0; i < text.length(); i++) {
            for (int dot = 0; dot < Glyphs.WIDTH * Glyphs.HEIGHT; dot++) {
                int column = dot % Glyphs.WIDTH;
                int row = dot / Glyphs.WIDTH;
                if (Glyphs.dot(text.charAt(i), column, row)) {
                    fill(left + i * advance + (column + 1) * stroke, top + (row + 1) * stroke, stroke, stroke, 0);
                }
            }
        }
    }

    private void fill(int left, int top, int width, int height, int rgb) {
        for (int y = Math.max(top, 0); y < Math.min(top + height, image.getHeight()); y++) {
            for (int x = Math.max(left, 0); x < Math.min(left + width, image.getWidth()); x++) {
                image.setRGB(x, y, rgb);
            }
        }
    }

    private byte[] encode(ImageWriterSpi format) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ImageOutputStream output = new MemoryCacheImageOutputStream(bytes)) {
            ImageWriter writer = format.createWriterInstance();
            writer.setOutput(output);
            writer.write(image);
            writer.dispose();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
