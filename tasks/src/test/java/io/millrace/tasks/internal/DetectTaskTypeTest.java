package io.millrace.tasks.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Layout;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.task.Task;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detections;
import io.millrace.tasks.internal.settings.JobException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DetectTaskTypeTest {
    @Test
    void everyKeyReachesTheTask() {
        Preprocessing.Overrides pixels = Preprocessing.Overrides.NONE
                .withSize(320, 256)
                .withFit(Fit.CROP)
                .withChannelOrder(ChannelOrder.BGR)
                .withLayout(Layout.NHWC)
                .withMean(1, 2, 3)
                .withScale(128);

        assertThat(task(
                        "family=yolo",
                        "detect.min-score=0.4",
                        "detect.iou=0.5",
                        "detect.max-detections=7",
                        "detect.classes=traffic light, 3",
                        "detect.labels=[a]",
                        "preprocess.size=[320, 256]",
                        "preprocess.fit=crop",
                        "preprocess.channel-order=BGR",
                        "preprocess.layout=nhwc",
                        "preprocess.mean=1,2,3",
                        "preprocess.scale=128",
                        "detect.fit=stretch"))
                .usingRecursiveComparison()
                .isEqualTo(DetectTask.builder()
                        .family("yolo")
                        .minScore(0.4)
                        .iou(0.5)
                        .maxDetections(7)
                        .classes(List.of("traffic light", "3"))
                        .labels(List.of("a"))
                        .preprocessing(pixels)
                        .fit(Fit.STRETCH)
                        .build());
    }

    @Test
    void aLoneLabelsValueIsAFileOrCoco(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("labels.txt"), "cat\ndog\n");

        assertThat(task("detect.labels=" + file)).usingRecursiveComparison().isEqualTo(task("detect.labels=cat,dog"));
        assertThat(task("detect.labels=coco"))
                .usingRecursiveComparison()
                .isEqualTo(DetectTask.builder().cocoLabels().build());
    }

    @ParameterizedTest
    @ValueSource(strings = {"family=yolov", "preprocess.mean=1,2", "detect.labels=absent.txt", "detect.iou=NaN"})
    void aValueThatTheTaskRefusesIsNamedByItsKey(String pair) {
        assertThatThrownBy(() -> task(pair))
                .isInstanceOf(JobException.class)
                .hasMessageStartingWith("--set: " + pair.split("=")[0] + " ");
    }

    @Test
    void aKeyOfAnotherTaskIsRefused() {
        assertThatThrownBy(() -> TaskSetup.of("--set", List.of("task=tensor", "model=m", "detect.iou=0.5")))
                .hasMessage("--set: detect.iou does not apply to the task tensor");
    }

    @Test
    void theDriftMatchesDetectionsByClassAndOverlap() {
        Box box = new Box(0, 0, 10, 10);
        Drift drift = new Drift();
        new DetectTaskType()
                .measureDrift(
                        new Detections(
                                20, 20, List.of(new Detection("a", 0, 0.9, box), new Detection("b", 1, 0.5, box))),
                        new Detections(
                                20,
                                20,
                                List.of(
                                        new Detection("c", 2, 0.9, box),
                                        new Detection("a", 0, 0.8, new Box(0, 0, 10, 8)))),
                        drift);

        assertThat(drift.lines())
                .containsExactly(
                        "detections kept: 1",
                        "detections lost: 1",
                        "detections gained: 1",
                        "change of score: mean 0.100, at most 0.100",
                        "change of box (1 - IoU): mean 0.200, at most 0.200");
    }

    private static Task<Detections> task(String... pairs) {
        List<String> all = Stream.concat(Stream.of("task=detect", "model=m"), Stream.of(pairs))
                .toList();
        return new DetectTaskType().task(TaskSetup.of("--set", all).settings());
    }
}
