package io.millrace.jobs.internal.task;

import static java.nio.charset.StandardCharsets.UTF_8;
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
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.jobs.internal.kafka.OutputRecord;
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

class DetectKindTest {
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
    void aResultIsSpelledAsDocumented() {
        KafkaRecord record = new KafkaRecord("frames", 0, 17, 1798200000000L, "door".getBytes(UTF_8), null, List.of());
        Detections found = new Detections(
                810, 1080, List.of(new Detection("bus", 5, 0.83349, new Box(34.77, 230, 798.04, 774.8))));

        OutputRecord reply = new PictureFormat<>(new DetectKind(), null).result(record, "sha256:9f2c", found);

        assertThat(reply.value())
                .asString(UTF_8)
                .isEqualTo(
                        """
                {"source":{"topic":"frames","partition":0,"offset":17,"key":"door","timestamp":1798200000000},\
                "model":"sha256:9f2c","width":810,"height":1080,\
                "detections":[{"label":"bus","classId":5,"score":0.833,"box":[34.8,230.0,798.0,774.8]}]}""");
    }

    private static Task<Detections> task(String... pairs) {
        List<String> all = Stream.concat(Stream.of("task=detect", "model=m"), Stream.of(pairs))
                .toList();
        return new DetectKind().task(TaskSetup.of("--set", all).settings());
    }
}
