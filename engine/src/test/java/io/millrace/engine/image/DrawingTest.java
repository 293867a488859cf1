package io.millrace.engine.image;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Limits;
import io.millrace.engine.testing.Pictures;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DrawingTest {
    private static final int RED = 0xff0000;
    private static final int YELLOW = 0xffff00;
    private static final int WHITE = 0xffffff;

    private final Drawing drawing = new Drawing(Pictures.of(40, 30, (x, y) -> WHITE));

    @Test
    void outlinesABoxAndWritesItsLabelAboveIt() {
        Picture drawn =
                Picture.decode(drawing.box(new Box(5, 14, 30, 25), "I", YELLOW).toPng(), Limits.DEFAULT);

        assertThat(List.of(drawn.rgb(5, 20), drawn.rgb(30, 20), drawn.rgb(20, 14), drawn.rgb(20, 25), drawn.rgb(5, 3)))
                .containsOnly(YELLOW);
        assertThat(List.of(drawn.rgb(20, 20), drawn.rgb(4, 20), drawn.rgb(6, 20)))
                .containsOnly(WHITE);
        assertThat(IntStream.range(5, 12).map(x -> drawn.rgb(x, 8) >> 16).min().orElseThrow())
                .as("the red in the letter's stem")
                .isLessThan(128);
    }

    @Test
    void outlinesAndShadesAPolygonUnderItsText() {
        List<Point> corners = List.of(new Point(2, 2), new Point(36, 2), new Point(36, 28), new Point(2, 28));
        Picture drawn = drawing.text(new Point(10, 18), ".", YELLOW)
                .shade(corners, RED, 0.2)
                .polygon(corners, RED)
                .toPicture();

        assertThat(List.of(drawn.rgb(20, 2), drawn.rgb(2, 20))).containsOnly(RED);
        assertThat(drawn.rgb(30, 24)).isEqualTo(0xffcccc);
        assertThat(drawn.rgb(0, 0)).isEqualTo(WHITE);
        assertThat(drawn.rgb(11, 8)).isEqualTo(YELLOW);
    }

    @Test
    void leavesOutWhatLiesPastTheEdges() {
        drawing.box(new Box(-50, -50, 90, 20), "a label longer than the picture, \u732b", RED);

        assertThat(Picture.decode(drawing.toPng(), Limits.DEFAULT).rgb(39, 20)).isEqualTo(RED);
    }

    @Test
    void mixesATintWithThePixel() {
        assertThat(Picture.decode(drawing.tint(1, 2, RED, 0.2).toPng(), Limits.DEFAULT)
                        .rgb(1, 2))
                .isEqualTo(0xffcccc);
    }
}
