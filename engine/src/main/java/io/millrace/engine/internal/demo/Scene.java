package io.millrace.engine.internal.demo;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.GradientPaint;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import javax.imageio.ImageIO;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/**
 * A drawn picture of one to five coloured shapes, with their boxes. The {@code builtin:shapes} detector was trained on
 * the scenes of {@code tools/scenes.py}, so both must keep to the same sizes and colours.
 */
@SuppressWarnings("ArrayRecordComponent") // Callers send the bytes on; nobody compares scenes.
public record Scene(byte[] jpeg, List<Shape> shapes) {
    public static final int WIDTH = 640;
    public static final int HEIGHT = 480;

    private static final List<String> LABELS = List.of("circle", "square", "triangle");
    private static final int MIN_SIDE = 70;
    private static final int MAX_SIDE = 170;
    private static final int GAP = 16;

    /** A shape's label, and its box in pixels. */
    public record Shape(String label, Rectangle box) {}

    /** The same seed gives the same scene. */
    public static Scene draw(long seed) {
        var random = new SplittableRandom(seed);
        var image = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
        Graphics2D pen = image.createGraphics();
        paintBackground(pen, random);
        List<Shape> shapes = place(random);
        for (Shape shape : shapes) {
            pen.setColor(vivid(random));
            paint(pen, shape);
        }
        pen.dispose();
        return new Scene(encode(image), shapes);
    }

    private static void paintBackground(Graphics2D pen, SplittableRandom random) {
        pen.setPaint(new GradientPaint(0, 0, muted(random), 0, HEIGHT, muted(random)));
        pen.fillRect(0, 0, WIDTH, HEIGHT);
        for (int lines = random.nextInt(8); lines > 0; lines--) {
            pen.setColor(muted(random));
            pen.setStroke(new BasicStroke(random.nextInt(1, 6)));
            pen.drawLine(random.nextInt(WIDTH), random.nextInt(HEIGHT), random.nextInt(WIDTH), random.nextInt(HEIGHT));
        }
    }

    private static List<Shape> place(SplittableRandom random) {
        List<Shape> shapes = new ArrayList<>();
        for (int tries = random.nextInt(3, 6); tries > 0; tries--) {
            int side = random.nextInt(MIN_SIDE, MAX_SIDE + 1);
            var box = new Rectangle(random.nextInt(WIDTH - side), random.nextInt(HEIGHT - side), side, side);
            var room = new Rectangle(box);
            room.grow(GAP, GAP);
            if (shapes.stream().noneMatch(other -> other.box().intersects(room))) {
                shapes.add(new Shape(LABELS.get(random.nextInt(LABELS.size())), box));
            }
        }
        return List.copyOf(shapes);
    }

    private static void paint(Graphics2D pen, Shape shape) {
        Rectangle box = shape.box();
        switch (shape.label()) {
            case "circle" -> pen.fillOval(box.x, box.y, box.width, box.height);
            case "square" -> pen.fill(box);
            default ->
                pen.fillPolygon(
                        new int[] {box.x, box.x + box.width / 2, box.x + box.width},
                        new int[] {box.y + box.height, box.y, box.y + box.height},
                        3);
        }
    }

    private static Color muted(SplittableRandom random) {
        return Color.getHSBColor(random.nextFloat(), random.nextFloat(0.25f), random.nextFloat(0.15f, 0.9f));
    }

    private static Color vivid(SplittableRandom random) {
        return Color.getHSBColor(random.nextFloat(), random.nextFloat(0.75f, 1), random.nextFloat(0.75f, 1));
    }

    private static byte[] encode(BufferedImage image) {
        var jpeg = new ByteArrayOutputStream();
        try (ImageOutputStream out = new MemoryCacheImageOutputStream(jpeg)) {
            ImageIO.write(image, "jpeg", out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return jpeg.toByteArray();
    }
}
