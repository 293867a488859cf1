package io.millrace.engine.image;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Path2D;
import java.awt.geom.Rectangle2D;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import javax.imageio.ImageWriter;
import javax.imageio.spi.ImageWriterSpi;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/**
 * A copy of a picture to draw on. Colours are {@code 0xRRGGBB}; lines and letters grow with the picture's size. Labels
 * lie on top of all else and never on each other: in a crowd the later ones get the best places, and one that finds no
 * room is left out. They may be in Latin, Greek or Cyrillic letters, and need no installed font.
 */
public final class Drawing {
    private static final int[] PALETTE = {
        0x00e060, 0xff5050, 0x40a0ff, 0xffd000, 0xff70e0, 0x00e0e0, 0xff9020, 0xb090ff, 0xb0e030, 0xffb0a0
    };
    private static final int PIXELS_PER_STROKE = 400;

    /** A small box's outline is at most this part of its shorter side. */
    private static final int SIDE_PER_STROKE = 14;

    private final BufferedImage image;
    private final int stroke;
    private final Labels labels;

    public Drawing(Picture picture) {
        image = imageOf(picture.toBgr(), picture.width(), picture.height());
        stroke = 1 + Math.max(picture.width(), picture.height()) / PIXELS_PER_STROKE;
        labels = new Labels(picture.bounds());
    }

    /** A light colour that differs from those of the numbers near this one. */
    public static int colour(int number) {
        return PALETTE[Math.floorMod(number, PALETTE.length)];
    }

    /** Outlines a box, and writes a label that suits its size: at its top left corner, or where there is room. */
    public Drawing box(Box box, String label, int rgb) {
        int width = (int) Math.max(1, Math.min(stroke, Math.min(box.width(), box.height()) / SIDE_PER_STROKE));
        double left = onGrid(box.x1(), width);
        double top = onGrid(box.y1(), width);
        labels.add(box, label, rgb);
        return paint(new Color(rgb), pen -> {
            pen.setStroke(new BasicStroke(width));
            pen.draw(new Rectangle2D.Double(left, top, onGrid(box.x2(), width) - left, onGrid(box.y2(), width) - top));
        });
    }

    public Drawing line(double x1, double y1, double x2, double y2, int rgb) {
        return polyline(List.of(new Point(x1, y1), new Point(x2, y2)), rgb);
    }

    /** Joins each point to the next. */
    public Drawing polyline(List<Point> points, int rgb) {
        return paint(new Color(rgb), pen -> pen.draw(path(points, stroke % 2 / 2.0, false)));
    }

    /** Outlines a polygon. {@link #shade} fills one. */
    public Drawing polygon(List<Point> corners, int rgb) {
        return paint(new Color(rgb), pen -> pen.draw(path(corners, stroke % 2 / 2.0, true)));
    }

    /** Writes a label with its bottom left corner at a point, or next to that if another label is there. */
    public Drawing text(Point at, String text, int rgb) {
        return label(Box.around(at.x(), at.y(), 0, 0), text, rgb);
    }

    /** Writes a box's label without its outline. */
    public Drawing label(Box box, String text, int rgb) {
        labels.add(box, text, rgb);
        return this;
    }

    /** Writes a label inside a box, on the given line up from its bottom left corner. */
    public Drawing caption(Box box, int line, String text, int rgb) {
        labels.addCaption(box, Math.max(0, line), text, rgb);
        return this;
    }

    /** Marks a point with a small disc. */
    public Drawing dot(Point point, int rgb) {
        double radius = stroke + 1.5;
        return paint(
                new Color(rgb),
                pen -> pen.fill(new Ellipse2D.Double(point.x() - radius, point.y() - radius, 2 * radius, 2 * radius)));
    }

    /** Mixes a colour into a polygon, by the even-odd rule, with an opacity from 0 to 1. */
    public Drawing shade(List<Point> polygon, int rgb, double opacity) {
        int alpha = (int) Math.round(255 * Math.max(0, Math.min(1, opacity)));
        return paint(new Color(alpha << 24 | (rgb & 0xffffff), true), pen -> pen.fill(path(polygon, 0, true)));
    }

    /** Mixes a colour into one pixel, with an opacity from 0 to 1. */
    public Drawing tint(int x, int y, int rgb, double opacity) {
        byte[] bgr = bytesOf(image);
        int at = 3
                * (Objects.checkIndex(y, image.getHeight()) * image.getWidth()
                        + Objects.checkIndex(x, image.getWidth()));
        for (int shift = 0; shift < 24; shift += 8, at++) {
            bgr[at] = (byte) Math.round((bgr[at] & 0xff) * (1 - opacity) + (rgb >> shift & 0xff) * opacity);
        }
        return this;
    }

    /** A copy of what has been drawn so far. */
    public Picture toPicture() {
        return Picture.of(labelled());
    }

    public byte[] toJpeg() {
        return encode(Codecs.JPEG_WRITER);
    }

    public byte[] toPng() {
        return encode(Codecs.PNG_WRITER);
    }

    private Drawing paint(Color colour, Consumer<Graphics2D> strokes) {
        withPen(image, pen -> {
            pen.setColor(colour);
            pen.setStroke(new BasicStroke(stroke, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND));
            strokes.accept(pen);
        });
        return this;
    }

    /** The labels go on a copy, since more may follow and move them. */
    private BufferedImage labelled() {
        if (labels.isEmpty()) {
            return image;
        }
        BufferedImage copy = imageOf(bytesOf(image), image.getWidth(), image.getHeight());
        withPen(copy, labels::paint);
        return copy;
    }

    private byte[] encode(ImageWriterSpi format) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ImageOutputStream output = new MemoryCacheImageOutputStream(bytes)) {
            ImageWriter writer = format.createWriterInstance();
            writer.setOutput(output);
            writer.write(labelled());
            writer.dispose();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static void withPen(BufferedImage target, Consumer<Graphics2D> strokes) {
        Graphics2D pen = target.createGraphics();
        try {
            pen.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
            pen.setRenderingHint(RenderingHints.KEY_STROKE_CONTROL, RenderingHints.VALUE_STROKE_PURE);
            strokes.accept(pen);
        } finally {
            pen.dispose();
        }
    }

    /** The nearest place at which a line of this width covers whole pixels. */
    private static double onGrid(double place, int width) {
        return Math.floor(place - width / 2.0 + 0.5) + width / 2.0;
    }

    private static Path2D path(List<Point> points, double shift, boolean closed) {
        Path2D path = new Path2D.Double(Path2D.WIND_EVEN_ODD);
        if (!points.isEmpty()) {
            path.moveTo(points.get(0).x() + shift, points.get(0).y() + shift);
            points.stream().skip(1).forEach(point -> path.lineTo(point.x() + shift, point.y() + shift));
            if (closed) {
                path.closePath();
            }
        }
        return path;
    }

    private static BufferedImage imageOf(byte[] bgr, int width, int height) {
        BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_3BYTE_BGR);
        System.arraycopy(bgr, 0, bytesOf(image), 0, bgr.length);
        return image;
    }

    private static byte[] bytesOf(BufferedImage image) {
        return ((DataBufferByte) image.getRaster().getDataBuffer()).getData();
    }
}
