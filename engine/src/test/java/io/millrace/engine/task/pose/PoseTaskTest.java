package io.millrace.engine.task.pose;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.image.Box;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.Detectors;
import io.millrace.engine.testing.Pictures;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The model takes 64 x 64, so the 128 x 64 picture is halved and lies 16 pixels from the input's top. */
class PoseTaskTest {
    private static final Map<String, String> THREE_POINTS = Map.of("task", "pose", "kpt_shape", "[3, 3]");
    private static final Pose PERSON = new Pose(
            "person",
            0,
            0.75,
            new Box(48, 24, 80, 40),
            List.of(new Keypoint(32, 8, 0.5), new Keypoint(64, 32, 1), new Keypoint(128, 0, 0)));

    @Test
    void readsColumnsFractionsAndReadyRowsAndKeepsKeypointsInThePicture() {
        Tensor pixels = Detectors.columns(new float[] {32, 32, 16, 8, 0.75f, 16, 20, 0.5f, 32, 32, 1, 80, 8, 0});
        Tensor fractions = Detectors.columns(
                new float[] {0.5f, 0.5f, 0.25f, 0.125f, 0.75f, 0.25f, 0.3125f, 0.5f, 0.5f, 0.5f, 1, 1.25f, 0.125f, 0});
        Tensor ready = Detectors.rows(300, new float[] {24, 28, 40, 36, 0.75f, 0, 16, 20, 0.5f, 32, 32, 1, 80, 8, 0});

        for (Tensor output : List.of(pixels, fractions, ready)) {
            assertThat(poses(output, THREE_POINTS, "person")).containsExactly(PERSON);
        }
        assertThat(poses(pixels, Map.of())).extracting(Pose::keypoints).containsExactly(PERSON.keypoints());
    }

    @Test
    void aKeypointWithoutAScoreCountsAsVisible() {
        Tensor output = Detectors.columns(new float[] {32, 32, 16, 8, 0.75f, 16, 20, 32, 32, 32, 32});

        assertThat(poses(output, Map.of("task", "pose", "kpt_shape", "[3, 2]"), "person")
                        .get(0)
                        .keypoints())
                .startsWith(new Keypoint(32, 8, 1))
                .hasSize(3);
    }

    @Test
    void refusesAHeadWithNoKeypoints() {
        assertThatThrownBy(() -> poses(Detectors.columns(new float[] {32, 32, 16, 8, 0.75f, 0, 0, 0}), Map.of()))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("kpt_shape");
    }

    private static List<Pose> poses(Tensor output, Map<String, String> metadata, String... labels) {
        Model model = Detectors.model(Map.of("output0", output), metadata, labels);
        return Pictures.predict(PoseTask.of(), model, Pictures.black(128, 64)).detections();
    }
}
