package io.millrace.cli.demo;

import io.millrace.engine.image.Picture;
import io.millrace.video.internal.source.VideoWriter;
import java.awt.Color;
import java.awt.GradientPaint;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * A drawn video of shapes that move in four lanes, with a line down its middle. Most cross the line, one turns back
 * before it, one goes there and back, and one trembles on it. They have the sizes and colours that the built-in detector knows.
 */
final class MovingShapes {
    static final String LINE_NAME = "middle";

    private static final int WIDTH = 640;
    private static final int HEIGHT = 480;
    private static final int LINE_X = WIDTH / 2;
    private static final int SIDE = 84;
    private static final int LANE_HEIGHT = HEIGHT / 4;
    private static final int FPS = 15;
    private static final int SECONDS = 16;
    private static final int LEFT = -SIDE;
    private static final int RIGHT = WIDTH + SIDE;

    /** The line runs upward, so that in is to the right. */
    static final List<String> PAIRS = List.of(
            "lines." + LINE_NAME + "=[[" + LINE_X + "," + HEIGHT + "],[" + LINE_X + ",0]]",
            "zones.corner=[[440,250],[630,250],[630,475],[440,475]]");

    /** The live demo's cameras. Each shows the same walks, from another moment on and against another floor. */
    static final List<String> CAMERAS = List.of("dock", "packing", "returns", "sorting");

    static final List<String> CAMERAS_PAIRS = List.of(
            "cameras.dock.lines.gate=[[320,472],[320,8]]",
            "cameras.dock.zones.bay=[[440,250],[630,250],[630,472],[440,472]]",
            "cameras.packing.lines.scanner=[[250,472],[390,8]]",
            "cameras.returns.zones.inspection=[[200,130],[430,130],[490,360],[140,360]]",
            "cameras.sorting.lines.upper=[[420,236],[420,8]]",
            "cameras.sorting.lines.lower=[[200,244],[200,472]]");

    /** The colours at the top and the bottom of each camera's picture. H.264 smears a shape that is no brighter than its floor. */
    private static final int[][] FLOORS = {
        {0x38404a, 0x262b32}, {0x443e36, 0x2e2a25}, {0x34423c, 0x242e2a}, {0x3e3b4a, 0x2a2833}
    };

    private static final Color SEAM = new Color(255, 255, 255, 20);

    private enum Shape {
        CIRCLE,
        SQUARE,
        TRIANGLE
    }

    /** A shape's centre goes through the stops at a steady speed from each to the next: second, x, second, x and so on. */
    private record Walk(Shape shape, int rgb, int lane, double... stops) {
        double x(double second) {
            for (int i = 0; i + 2 < stops.length; i += 2) {
                if (second >= stops[i] && second <= stops[i + 2]) {
                    double part = (second - stops[i]) / (stops[i + 2] - stops[i]);
                    return stops[i + 1] + part * (stops[i + 3] - stops[i + 1]);
                }
            }
            return LEFT;
        }

        /** How often it goes from wholly on one side to wholly on the other, rightward for 1 and leftward for -1. */
        int crossings(int direction) {
            int count = 0;
            int side = 0;
            for (int i = 1; i < stops.length; i += 2) {
                int now = Math.abs(stops[i] - LINE_X) < SIDE / 2.0 ? side : (int) Math.signum(stops[i] - LINE_X);
                count += side == -direction && now == direction ? 1 : 0;
                side = now;
            }
            return count;
        }
    }

    private static final List<Walk> WALKS = List.of(
            new Walk(Shape.CIRCLE, 0xf03030, 0, 0, LEFT, 6, RIGHT),
            new Walk(Shape.SQUARE, 0x20d040, 0, 3, LEFT, 9, RIGHT),
            new Walk(Shape.TRIANGLE, 0xf0c010, 0, 10, RIGHT, 16, LEFT),
            new Walk(Shape.TRIANGLE, 0x2060f0, 1, 0, RIGHT, 7, LEFT),
            new Walk(Shape.CIRCLE, 0xf020c0, 1, 8, LEFT, 11, 250, 12, 250, 15, LEFT),
            new Walk(Shape.SQUARE, 0xf07010, 2, 1, LEFT, 6, 530, 9, 530, 15, LEFT),
            new Walk(
                    Shape.CIRCLE,
                    0x10d0e0,
                    3,
                    0,
                    LEFT,
                    4,
                    318,
                    4.5,
                    322,
                    5,
                    318,
                    5.5,
                    322,
                    6,
                    318,
                    6.5,
                    322,
                    10,
                    RIGHT),
            new Walk(Shape.TRIANGLE, 0x9020f0, 3, 9, LEFT, 15.5, RIGHT));

    private MovingShapes() {}

    static int crossingsIn() {
        return WALKS.stream().mapToInt(walk -> walk.crossings(1)).sum();
    }

    static int crossingsOut() {
        return WALKS.stream().mapToInt(walk -> walk.crossings(-1)).sum();
    }

    /** Camera 0 has the true crossings. No shape is in view when the walks end, so every video loops without a jump. */
    static void write(Path file, int camera) throws IOException {
        BufferedImage image = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_3BYTE_BGR);
        Graphics2D pen = image.createGraphics();
        pen.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        try (VideoWriter writer = new VideoWriter(file, FPS)) {
            for (int frame = 0; frame < SECONDS * FPS; frame++) {
                pen.setPaint(
                        new GradientPaint(0, 0, new Color(FLOORS[camera][0]), 0, HEIGHT, new Color(FLOORS[camera][1])));
                pen.fillRect(0, 0, WIDTH, HEIGHT);
                pen.setColor(SEAM);
                for (int y = LANE_HEIGHT; y < HEIGHT; y += LANE_HEIGHT) {
                    pen.fillRect(0, y - 1, WIDTH, 2);
                }
                double second = ((double) frame / FPS + (double) camera * SECONDS / CAMERAS.size()) % SECONDS;
                for (Walk walk : WALKS) {
                    paint(pen, walk, (int) Math.round(walk.x(second)) - SIDE / 2);
                }
                writer.write(Picture.of(image), Math.round(1000.0 * frame / FPS));
            }
        } finally {
            pen.dispose();
        }
    }

    private static void paint(Graphics2D pen, Walk walk, int left) {
        int top = walk.lane() * LANE_HEIGHT + (LANE_HEIGHT - SIDE) / 2;
        pen.setColor(new Color(walk.rgb()));
        switch (walk.shape()) {
            case CIRCLE -> pen.fillOval(left, top, SIDE, SIDE);
            case SQUARE -> pen.fillRect(left, top, SIDE, SIDE);
            case TRIANGLE ->
                pen.fillPolygon(
                        new int[] {left, left + SIDE / 2, left + SIDE}, new int[] {top + SIDE, top, top + SIDE}, 3);
        }
    }
}
