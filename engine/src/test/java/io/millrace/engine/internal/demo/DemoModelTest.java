package io.millrace.engine.internal.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Model;
import io.millrace.engine.image.Box;
import io.millrace.engine.internal.source.ModelLocation;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detections;
import java.awt.Rectangle;
import java.util.List;
import org.junit.jupiter.api.Test;

class DemoModelTest {
    @Test
    void findsEveryShapeOfUnseenScenesAndNothingElse() {
        Model model = Model.read(ModelLocation.DEMO);
        try (Predictor<Detections> detector =
                Predictor.open(DetectTask.builder().build(), model)) {
            for (int seed = 0; seed < 40; seed++) {
                Scene scene = Scene.draw(seed);
                List<Detection> found = detector.predict(scene.jpeg()).detections();

                assertThat(found).as("scene %d", seed).isNotEmpty().hasSameSizeAs(scene.shapes());
                for (Scene.Shape shape : scene.shapes()) {
                    Rectangle truth = shape.box();
                    Box box = new Box(truth.getMinX(), truth.getMinY(), truth.getMaxX(), truth.getMaxY());
                    assertThat(found)
                            .as("scene %d, %s", seed, shape)
                            .anyMatch(twin -> twin.label().equals(shape.label())
                                    && twin.box().iou(box) >= 0.8);
                }
            }
        }
    }

    @Test
    void aSeedDecidesItsScene() {
        assertThat(Scene.draw(7).jpeg())
                .isEqualTo(Scene.draw(7).jpeg())
                .isNotEqualTo(Scene.draw(8).jpeg());
    }
}
