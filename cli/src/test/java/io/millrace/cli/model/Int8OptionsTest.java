package io.millrace.cli.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.cli.args.TaskOptions;
import io.millrace.cli.console.CommandFailure;
import io.millrace.engine.Model;
import io.millrace.engine.internal.demo.Scene;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detections;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class Int8OptionsTest {
    private final Model original = Model.read("builtin:shapes");

    @Test
    void theQuantisedDetectorStillFindsTheShapesOfAnUnseenScene(@TempDir Path folder) throws IOException {
        for (int seed = 0; seed < 8; seed++) {
            Files.write(folder.resolve(seed + ".jpg"), Scene.draw(seed).jpeg());
        }
        Files.writeString(folder.resolve("broken.jpg"), "not a picture");

        Model quantised = quantise(folder);

        assertThat(quantised.graph().weightBytes()).isLessThan(original.graph().weightBytes() / 3);
        assertThat(quantised.id())
                .isNotEqualTo(original.id())
                .isEqualTo(quantise(folder).id());
        Scene unseen = Scene.draw(100);
        try (Predictor<Detections> detector =
                Predictor.open(DetectTask.builder().build(), quantised)) {
            assertThat(detector.predict(unseen.jpeg()).detections())
                    .extracting(Detection::label)
                    .containsExactlyInAnyOrderElementsOf(
                            unseen.shapes().stream().map(Scene.Shape::label).toList());
        }
    }

    @Test
    void onePictureIsTooFew(@TempDir Path folder) throws IOException {
        Files.write(folder.resolve("only.jpg"), Scene.draw(1).jpeg());
        assertThatThrownBy(() -> quantise(folder))
                .isInstanceOf(CommandFailure.class)
                .hasMessageContaining("at least 2");
    }

    private Model quantise(Path folder) throws IOException {
        return CommandLine.populateCommand(new Int8Options(), "--int8", "--calibrate", folder.toString())
                .quantise(original, new TaskOptions());
    }
}
