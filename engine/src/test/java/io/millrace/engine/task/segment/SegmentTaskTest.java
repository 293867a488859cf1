package io.millrace.engine.task.segment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.millrace.engine.Model;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Point;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.Detectors;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.Pictures;
import java.awt.geom.Path2D;
import java.awt.geom.Rectangle2D;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The model takes 64 x 64, so the 128 x 64 picture is halved and lies 16 pixels from the input's top. */
class SegmentTaskTest {
    private static final Map<String, String> SEGMENT = Map.of("task", "segment");

    /** The first is positive left of x = 32 in the input, and the second everywhere. */
    private static Tensor prototypes() {
        float[] values = new float[2 * 16 * 16];
        for (int i = 0; i < values.length; i++) {
            values[i] = i >= 256 || i % 16 < 8 ? 1 : -1;
        }
        return Tensor.of(values, 1, 2, 16, 16);
    }

    @ParameterizedTest
    @ValueSource(strings = {"columns", "ready", "channels last, in fractions"})
    void theMaskIsTheWeightedPrototypesWithinTheBox(String layout) {
        boolean last = layout.startsWith("channels");
        float unit = last ? 1 / 64f : 1;
        Tensor head = layout.equals("ready")
                ? Detectors.rows(300, new float[] {16, 24, 48, 40, 0.75f, 1, 1, 0})
                : Detectors.columns(new float[] {32 * unit, 32 * unit, 32 * unit, 16 * unit, 0, 0.75f, 1, 0});
        Map<String, Tensor> outputs = Map.of("a", head, "b", last ? prototypes().transpose(0, 2, 3, 1) : prototypes());
        Graph graph = Pictures.answering(outputs, last ? new long[] {1, 64, 64, 3} : new long[] {1, 3, 64, 64})
                .build();

        List<SegmentedDetection> found = segment(Models.of(graph, SEGMENT, List.of("cat", "dog")));

        assertThat(found)
                .extracting(SegmentedDetection::label, SegmentedDetection::score, SegmentedDetection::box)
                .containsExactly(tuple("dog", 0.75, new Box(32, 16, 96, 48)));
        assertThat(found.get(0).polygons()).hasSize(1);
        assertThat(path(found.get(0).polygons()).getBounds2D()).isEqualTo(new Rectangle2D.Double(32, 16, 32, 32));
    }

    @Test
    void anObjectWithAnEmptyMaskIsDropped() {
        Tensor head = Detectors.columns(new float[] {32, 32, 32, 16, 0.75f, 0, -1});

        assertThat(segment(Detectors.model(Map.of("a", head, "b", prototypes()), SEGMENT, "cat")))
                .isEmpty();
    }

    @Test
    void refusesADetectionExport() {
        Map<String, Tensor> outputs = Map.of("a", Detectors.columns(new float[] {32, 32, 32, 16, 0.75f}));

        assertThatThrownBy(() -> segment(Detectors.model(outputs, Map.of("task", "detect"), "cat")))
                .hasMessageContaining("`detect`");
        assertThatThrownBy(() -> segment(Detectors.model(outputs, Map.of()))).hasMessageContaining("prototypes");
    }

    /** Masks of blocks have holes, islands in holes and parts that touch at a corner. */
    @Test
    void thePolygonsHoldExactlyTheMasksPixels() {
        Random random = new Random(1);
        for (int trial = 0; trial < 200; trial++) {
            long blocks = random.nextLong() | (trial % 2 == 0 ? random.nextLong() : 0);
            BitSet pixels = new BitSet();
            for (int i = 0; i < 16 * 16; i++) {
                pixels.set(i, (blocks >> (i / 32 * 8 + i % 16 / 2) & 1) != 0);
            }
            Mask mask = new Mask(3, 5, 16, 16, pixels);

            Path2D polygons = path(Contours.of(mask));

            for (int i = 0; i < 16 * 16; i++) {
                int row = i / 16;
                assertThat(polygons.contains(3.5 + i % 16, 5.5 + row))
                        .as("trial %d, pixel %d", trial, i)
                        .isEqualTo(pixels.get(i));
            }
        }
    }

    private static Path2D path(List<List<Point>> polygons) {
        Path2D path = new Path2D.Double(Path2D.WIND_EVEN_ODD);
        for (List<Point> polygon : polygons) {
            path.moveTo(polygon.get(0).x(), polygon.get(0).y());
            polygon.forEach(point -> path.lineTo(point.x(), point.y()));
            path.closePath();
        }
        return path;
    }

    private static List<SegmentedDetection> segment(Model model) {
        return Pictures.predict(SegmentTask.of(), model, Pictures.black(128, 64))
                .detections();
    }
}
