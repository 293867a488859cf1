package io.millrace.engine.task.each;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Picture;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.task.Leases;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.task.classify.Classifications;
import io.millrace.engine.task.classify.ClassifyTask;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detections;
import io.millrace.engine.task.detect.Trackable;
import io.millrace.engine.task.pose.Face;
import io.millrace.engine.task.pose.Faces;
import io.millrace.engine.task.pose.HeadPoseTask;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Detectors;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.Pictures;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EachTaskTest {
    /** Four upright bands of 32 pixels: blue, green, red and green. */
    private static final byte[] BANDS =
            Pictures.png(128, 128, (x, y) -> x < 32 ? 0x0000ff : x / 32 == 2 ? 0xff0000 : 0x00ff00);

    /** A car in the first band, a dog in the second and a car in the third, best first. */
    private static final Model DETECTOR = Detectors.model(
            Map.of(
                    "y",
                    Detectors.columns(
                            new float[] {8, 32, 16, 16, 0.875f, 0},
                            new float[] {24, 32, 16, 16, 0, 0.75f},
                            new float[] {40, 32, 16, 16, 0.5f, 0})),
            Map.of(),
            "car",
            "dog");

    private static final DetectTask DETECT = DetectTask.builder().build();

    @TempDir
    Path folder;

    @Test
    void classifiesTheCropsOfTheChosenClassesUpToTheBound() {
        assertThat(colours(colour(DETECT))).containsExactly("0 blue", "1 green", "2 red");
        assertThat(colours(colour(DETECT).withClasses(List.of("car")))).containsExactly("0 blue", "2 red");
        assertThat(colours(colour(DETECT).withMaxCrops(2))).containsExactly("0 blue", "1 green");
        assertThat(colours(colour(DetectTask.builder().minScore(0.9).build()))).isEmpty();
    }

    @Test
    void refusesAClassThatTheDetectorLacks() {
        assertThatThrownBy(() -> colours(colour(DETECT).withClasses(List.of("cars"))))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("the nearest is 'car'");
    }

    @Test
    void aFramesCropsGoAsOneBatch() {
        EachTask<Detections, Classifications> task = colour(DETECT);
        try (Leases leases = new Leases(Leases.EngineProvider.UNSHARED)) {
            TaskContext context = leases.context(DETECTOR, Model::read, EngineOptions.DEFAULT, Limits.DEFAULT);
            List<Integer> inputsPerRun = new ArrayList<>();

            Step<?> step = task.openForPictures(context).prepare(Picture.decode(BANDS, Limits.DEFAULT));
            while (step instanceof Step.Run<?> run) {
                inputsPerRun.add(run.inputs().size());
                assertThat(run.engine().batchSize())
                        .isGreaterThanOrEqualTo(run.inputs().size());
                step = run.next().apply(run.engine().runAll(run.inputs(), EngineOptions.DEFAULT.timeout()));
            }

            assertThat(inputsPerRun).containsExactly(1, 3);
        }
    }

    @Test
    void aSecondDetectorAnswersInTheWholePicturesPixels() {
        Graph plates = Pictures.answering(
                        Map.of("y", Detectors.columns(new float[] {32, 48, 16, 64, 0.75f})), 1, 3, 64, 64)
                .build();
        EachTask<Attributed<Detections, Classifications>, Detections> both =
                EachTask.of(colour(DETECT), write(plates, "plates"), DETECT);

        Attributed<Attributed<Detections, Classifications>, Detections> found = Pictures.predict(both, DETECTOR, BANDS);

        // The third crop is from (64, 48) to (96, 80), and the plate is cut to it.
        assertThat(found.attributeOf(2).orElseThrow())
                .isEqualTo(new Detections(128, 128, List.of(new Detection("0", 0, 0.75, new Box(76, 56, 84, 80)))));
        assertThat(found.objects().attributes()).hasSize(3);
    }

    @Test
    void headPoseOnEachFaceIsHeadPoseBehindThatDetector() {
        String pose = write(meanColour(64, false), "pose");
        HeadPoseTask behindDetector = HeadPoseTask.builder()
                .detector(write(DETECTOR.graph(), "faces"))
                .build();

        List<Face> expected =
                Pictures.predict(behindDetector, Model.read(pose), BANDS).faces();
        Attributed<Detections, Faces> found = Pictures.predict(
                EachTask.of(DETECT, pose, HeadPoseTask.builder().build()), DETECTOR, BANDS);

        assertThat(found.attributes().stream()
                        .map(attribute -> attribute.answer().faces().get(0))
                        .toList())
                .hasSize(3)
                .usingRecursiveFieldByFieldElementComparatorIgnoringFields("score")
                .isEqualTo(expected);
    }

    private <R extends Trackable> EachTask<R, Classifications> colour(PictureTask<R> first) {
        ClassifyTask classify = ClassifyTask.builder()
                .family("yolo")
                .labels(List.of("red", "green", "blue"))
                .build();
        return EachTask.of(first, write(meanColour(8, true), "colour"), classify);
    }

    private static Graph meanColour(int side, boolean softmax) {
        GraphBuilder graph = Pictures.answering(Map.of(), 1, 3, side, side);
        String mean = graph.add("Flatten", graph.add("GlobalAveragePool", "picture"));
        graph.output(softmax ? graph.add("Softmax", mean) : mean, TensorSpec.unknown("y"));
        return graph.build();
    }

    private String write(Graph graph, String name) {
        return Models.write(graph, folder.resolve(name + "/model.onnx")).toString();
    }

    private static List<String> colours(EachTask<Detections, Classifications> task) {
        return Pictures.predict(task, DETECTOR, BANDS).attributes().stream()
                .map(attribute -> attribute.index() + " "
                        + attribute.answer().classes().get(0).label())
                .toList();
    }
}
