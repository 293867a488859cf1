package io.millrace.engine.task.obb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Model;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Point;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.Detectors;
import io.millrace.engine.testing.Pictures;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The model takes 64 x 64, so the 128 x 64 picture is halved and lies 16 pixels from the input's top. */
class ObbTaskTest {
    /** Its cosine is 0.8 and its sine 0.6. */
    private static final float ANGLE = (float) Math.atan2(3, 4);

    @Test
    void turnsTheBoxAboutItsCentre() {
        OrientedDetection expected = new OrientedDetection(
                "ship",
                0,
                0.75,
                new Box(42, 12, 86, 52),
                List.of(new Point(74, 52), new Point(86, 36), new Point(54, 12), new Point(42, 28)));

        for (Tensor output : List.of(
                Detectors.columns(new float[] {32, 32, 20, 10, 0.75f, ANGLE}),
                Detectors.rows(300, new float[] {32, 32, 20, 10, 0.75f, 0, ANGLE}))) {
            assertThat(find(output))
                    .usingRecursiveComparison()
                    .withEqualsForType((a, b) -> Math.abs(a - b) < 1e-4, Double.class)
                    .isEqualTo(List.of(expected));
        }
    }

    @Test
    void suppressesByTheRotatedShapesAndNotTheUprightOnes() {
        Tensor output = Detectors.columns(
                new float[] {32, 32, 24, 4, 0.875f, ANGLE},
                new float[] {32, 32, 24, 4, 0.75f, -ANGLE},
                new float[] {32, 32, 4, 24, 0.5f, ANGLE + (float) Math.PI / 2});

        assertThat(find(output)).extracting(OrientedDetection::score).containsExactly(0.875, 0.75);
    }

    @Test
    void doesNotTakeTheLastClassOfADetectorForAnAngle() {
        Model model = Detectors.model(Map.of("y", Detectors.columns(new float[] {32, 32, 20, 10, 0.75f, 0})), Map.of());

        assertThatThrownBy(() -> Pictures.predict(ObbTask.of(), model, Pictures.black(8, 8)))
                .hasMessageContaining("angle");
    }

    private static List<OrientedDetection> find(Tensor output) {
        Model model = Detectors.model(Map.of("output0", output), Map.of("task", "obb"), "ship");
        return Pictures.predict(ObbTask.of(), model, Pictures.black(128, 64)).detections();
    }
}
