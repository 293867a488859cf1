package io.millrace.tasks.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Picture;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.Detectors;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.Pictures;
import io.millrace.tasks.internal.settings.JobException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EachTaskTypeTest {
    @TempDir
    Path folder;

    @Test
    void eachEntrysAnswerStandsInItsDetectionsInTheWholePicturesPixels() throws IOException {
        Tensor carAndDog =
                Detectors.columns(new float[] {16, 16, 32, 32, 0.75f, 0}, new float[] {48, 48, 32, 32, 0, 0.5f});
        TaskSetup setup = TaskSetup.of(
                "--set",
                List.of(
                        "task=detect",
                        "model=" + model("first", carAndDog, "detect"),
                        "detect.labels=car,dog",
                        "each.colour.task=classify",
                        "each.colour.model=" + model("colour", Tensor.of(new float[] {0.25f, 0.75f}, 1, 2), "classify"),
                        "each.colour.classify.labels=red,blue",
                        "each.colour.classify.top=1",
                        "each.colour.max-crops=1",
                        "each.tag.task=obb",
                        "each.tag.model="
                                + model("tag", Detectors.columns(new float[] {32, 32, 16, 8, 0.5f, 0}), "obb"),
                        "each.tag.classes=dog"));
        PictureTaskType<?> type = (PictureTaskType<?>) setup.type();

        JsonNode result = result(type, setup);

        assertThat(result.at("/detections/0/attributes"))
                .hasToString("{\"colour\":{\"classes\":[{\"label\":\"blue\",\"classId\":1,\"score\":0.75}]}}");
        assertThat(result.at("/detections/1/attributes").has("colour")).isFalse();
        assertThat(result.at("/detections/1/attributes/tag/detections/0/corners"))
                .hasToString("[[104.0,100.0],[104.0,92.0],[88.0,92.0],[88.0,100.0]]");
        assertThat(type.summary(result)).isEqualTo("car 0.75, dog 0.5; colour: [blue 0.75]; tag: [0 0.5]");
        Picture drawn = type.painter(setup)
                .draw(Pictures.of(128, 128, (x, y) -> 0), result)
                .toPicture();
        assertThat(drawn.rgb(88, 98)).isEqualTo(Drawing.colour(0));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "each.a.task=classify | each.a.model is required",
                "each.a.task=audio | each.a.task must be one of detect",
                "each.a.clases=car | unknown key 'each.a.clases'; did you mean 'classes'",
                "each.a.task=detect;each.a.classify.top=1 | each.a.classify.top does not apply to the task detect",
                "each.a.max-crops=0 | each.a.max-crops must be a whole number from 1",
                "each.a=classify | each.a is not an entry",
                "task=anomaly;each.a.task=detect | does not apply to the task anomaly"
            })
    void aMistakeIsNamedByItsWholeKey(String pairs, String message) {
        assertThatThrownBy(() -> TaskSetup.of("--set", List.of(("task=detect;model=m;" + pairs).split(";", -1))))
                .isInstanceOf(JobException.class)
                .hasMessageContaining(message);
    }

    private static <R> JsonNode result(PictureTaskType<R> type, TaskSetup setup) {
        try (Predictor<R> predictor = setup.open(type.task(setup.settings()))) {
            return type.result(ResultJson.object(), "id", predictor.predict(Pictures.black(128, 128)));
        }
    }

    private Path model(String name, Tensor output, String task) {
        return Models.write(
                Pictures.answering(Map.of("y", output), 1, 3, 64, 64).build(),
                Map.of("task", task),
                folder.resolve(name + "/model.onnx"));
    }
}
