package com.example;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;

final class Pictures {
    private Pictures() {}

    /** Red circles on grey, which the built-in detector finds. They stand in for people. */
    static byte[] circles(int count) {
        return draw(
                Color.GRAY, IntStream.range(0, count).map(i -> 100 + 190 * i).toArray());
    }

    /** One circle that goes across the middle, to the right or to the left. */
    static List<byte[]> walk(boolean rightward) {
        return IntStream.rangeClosed(-3, 3)
                .mapToObj(step -> draw(Color.GRAY, 320 + (rightward ? 40 : -40) * step))
                .toList();
    }

    static byte[] plain(Color colour) {
        return draw(colour);
    }

    private static byte[] draw(Color background, int... centresX) {
        BufferedImage image = new BufferedImage(640, 480, BufferedImage.TYPE_INT_RGB);
        Graphics2D pen = image.createGraphics();
        pen.setColor(background);
        pen.fillRect(0, 0, 640, 480);
        pen.setColor(Color.RED);
        for (int x : centresX) {
            pen.fillOval(x - 60, 180, 120, 120);
        }
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        try {
            ImageIO.write(image, "png", png);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return png.toByteArray();
    }
}
