package io.millrace.tasks.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.task.Task;
import io.millrace.engine.task.pose.Face;
import io.millrace.engine.task.pose.Faces;
import io.millrace.engine.task.pose.HeadPoseTask;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeadPoseTaskTypeTest {
    @Test
    void everyKeyReachesTheTask() {
        assertThat(task(
                        "family=fsanet",
                        "detector=https://example.org/faces.onnx",
                        "detector-family=yunet",
                        "head-pose.min-score=0.4",
                        "head-pose.max-faces=7",
                        "head-pose.select=largest",
                        "head-pose.margin=0.3",
                        "preprocess.fit=crop"))
                .usingRecursiveComparison()
                .isEqualTo(HeadPoseTask.builder()
                        .family("fsanet")
                        .detector("https://example.org/faces.onnx")
                        .detectorFamily("yunet")
                        .minScore(0.4)
                        .maxFaces(7)
                        .select(HeadPoseTask.Select.LARGEST)
                        .margin(0.3)
                        .preprocessing(Preprocessing.Overrides.NONE.withFit(Fit.CROP))
                        .build());
    }

    @Test
    void aMarginWithoutADetectorIsRefused() {
        assertThatThrownBy(() -> task("head-pose.margin=0.3"))
                .hasMessageContainingAll("head-pose.margin", "needs a detector");
    }

    @Test
    void onlyAFaceWithAMatrixHasARotation() {
        Box box = new Box(1, 2, 3, 4);
        List<Double> matrix = List.of(0.0, -1.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0);
        ObjectNode result = ResultJson.object();

        new HeadPoseTaskType()
                .write(
                        new Faces(
                                8,
                                6,
                                List.of(
                                        new Face(box, 1, 0, 0, 90, matrix),
                                        new Face(box, 0.5, 1.234, -2, 3, List.of()))),
                        result);

        assertThat(result.at("/faces/0/rotation")).hasToString("[[0.0,-1.0,0.0],[1.0,0.0,0.0],[0.0,0.0,1.0]]");
        assertThat(result.at("/faces/1"))
                .hasToString("{\"box\":[1.0,2.0,3.0,4.0],\"score\":0.5,\"yaw\":1.23,\"pitch\":-2.0,\"roll\":3.0}");
    }

    private static Task<Faces> task(String... pairs) {
        List<String> all = Stream.concat(Stream.of("task=head-pose", "model=pose.onnx"), Stream.of(pairs))
                .toList();
        return new HeadPoseTaskType().task(TaskSetup.of("--set", all).settings());
    }
}
