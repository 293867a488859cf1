package io.millrace.engine.video;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detections;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Models;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class FramePredictorTest {
    private static final int WIDTH = 640;
    private static final int HEIGHT = 384;
    private static final int CELL = 8;
    private static final Model RED_CELLS = redCells();
    private static final DetectTask DETECT =
            DetectTask.builder().family("yolo").minScore(0.6).build();
    private static final VideoOptions SKIPPING = VideoOptions.DEFAULT.withSkipUnchanged(true);
    private static final Box PARKED = cell(70, 40);

    @Test
    void smallObjectsThatMoveComeAndGoAreFoundWhereTheyAreFromAFractionOfThePixels() {
        Random random = new Random(1);
        List<List<Box>> scenes = IntStream.range(0, 10)
                .mapToObj(n -> n % 3 == 0
                        ? List.of(PARKED, cell(n, 0))
                        : List.of(PARKED, cell(n, 0), cell(10 + random.nextInt(50), random.nextInt(48))))
                .toList();

        List<FrameOutcome<Detections>> frames = predict(DETECT, 10, n -> picture(scenes.get(n), level -> level));

        for (int n = 0; n < 10; n++) {
            assertThat(boxes(frames.get(n).answer())).containsExactlyInAnyOrderElementsOf(scenes.get(n));
        }
        assertThat(frames.subList(1, 10))
                .allSatisfy(frame -> assertThat(frame.runShare()).isBetween(0.001, 0.15));
    }

    @Test
    void aChangeInThePartThatIsCroppedAwayRunsNothing() {
        DetectTask cropping = DetectTask.builder()
                .family("yolo")
                .minScore(0.6)
                .preprocessing(Preprocessing.Overrides.NONE.withFit(Fit.CROP))
                .build();

        assertThat(shares(predict(cropping, 3, n -> picture(List.of(cell(n, 5)), level -> level))))
                .containsExactly(1., 0., 0.);
    }

    @Test
    void noiseIsNoChangeAndAFullRunComesEveryTwoSeconds() {
        Random random = new Random(1);
        IntFunction<Picture> noisy = n -> picture(List.of(PARKED), level -> level + random.nextInt(-10, 11));

        assertThat(shares(predict(DETECT, 12, noisy))).containsExactly(1., 0., 0., 0., 0., 0., 0., 0., 0., 0., 1., 0.);
    }

    @Test
    void aSlowChangeOfLightAddsUpUntilItCounts() {
        // The picture and a margin of one stride above and below it are 448 of the input's 640 rows.
        assertThat(shares(predict(DETECT, 6, n -> picture(List.of(), level -> level - 4 * n))))
                .containsExactly(1., 0., 0., 0., 448. / 640, 0.);
    }

    @Test
    void aShakingCameraAndANewSizeGetFullRuns() {
        Random random = new Random(1);
        int[] texture = random.ints(WIDTH * HEIGHT * 3, -60, 60).toArray();
        int[] at = {0};
        Picture scene = picture(List.of(), level -> level + texture[at[0]++ / 24 % 9973]);
        List<Box> views = List.of(new Box(0, 0, 600, 380), new Box(3, 2, 603, 382), new Box(3, 2, 603, 380));

        assertThat(shares(predict(DETECT, 3, n -> scene.crop(views.get(n))))).containsExactly(1., 1., 1.);
    }

    @Test
    void eachVideoStartsWithAFullRunAndGivesTheSameAnswersAgain() {
        IntFunction<Picture> moving = n -> picture(List.of(PARKED, cell(n / 2, 5)), level -> level);
        try (FramePredictor<Detections> predictor = open(DETECT, SKIPPING, 1)) {
            List<FrameOutcome<Detections>> first = predict(predictor, frames(4, moving));
            List<FrameOutcome<Detections>> again = predict(predictor, frames(4, moving));

            assertThat(shares(again)).startsWith(1., 0.).isEqualTo(shares(first));
            assertThat(again.stream().map(FrameOutcome::answer))
                    .isEqualTo(first.stream().map(FrameOutcome::answer).toList());
        }
    }

    @Test
    void aTaskThatHandsItsDetectorAnotherPictureIsRunInFullOnEachChange() {
        List<FrameOutcome<Detections>> frames =
                predict(new Mirrored(), 3, n -> picture(List.of(cell(n / 2, 5)), level -> level));

        assertThat(shares(frames)).containsExactly(1., 0., 1.);
        assertThat(boxes(frames.get(2).answer())).containsExactly(cell(78, 5));
    }

    @Test
    void theFramesBeforeABreakHaveTheirAnswersThoughTheirBatchIsNotFull() {
        List<Long> answered = new ArrayList<>();
        Frames broken = frames(9, n -> {
            if (n == 3) {
                throw new RecordException(FailureKind.CORRUPT, "cut off");
            }
            return picture(List.of(), level -> level);
        });
        try (FramePredictor<Detections> predictor = open(DETECT, VideoOptions.DEFAULT, 2)) {
            assertThatThrownBy(() -> predictor.predict(broken, (frame, outcome) -> answered.add(frame.timestampMs())))
                    .hasMessage("cut off");
        }
        assertThat(answered).containsExactly(0L, 200L, 400L);
    }

    private record Mirrored() implements PictureTask<Detections> {
        @Override
        public Class<Detections> answerType() {
            return Detections.class;
        }

        @Override
        public PictureHandler<Detections> openForPictures(TaskContext context) {
            PictureHandler<Detections> detector = DETECT.openForPictures(context);
            return picture -> detector.prepare(picture.mirrored()).then(Step.Done::new);
        }
    }

    /** A YOLO head of any size with one box for each cell, whose score is the cell's red. */
    private static Model redCells() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = graph.input(TensorSpec.of("x", DataType.FLOAT32, 1, 3, -1, -1));
        String scores = graph.node("AveragePool", graph.slice(x, 1, 0, 1))
                .with("kernel_shape", new int[] {CELL, CELL})
                .with("strides", new int[] {CELL, CELL})
                .output();
        String sides =
                graph.add("Expand", graph.constant(Tensor.of(new float[] {CELL}, 1)), graph.add("Shape", scores));
        IntFunction<String> centres =
                axis -> graph.add("Sub", graph.add("CumSum", sides, graph.index(axis)), graph.scalar(CELL / 2.0));
        String rows = graph.concat(1, centres.apply(3), centres.apply(2), sides, sides, scores);
        graph.output(graph.reshape(rows, 1, 5, -1), TensorSpec.of("y", DataType.FLOAT32, 1, 5, -1));
        return Models.of(graph.build(), Map.of(), List.of("red"));
    }

    private static Box cell(int column, int row) {
        return new Box(column, row, column + 1, row + 1).scaled(CELL, CELL);
    }

    private static Picture picture(List<Box> red, IntUnaryOperator light) {
        byte[] bgr = new byte[3 * WIDTH * HEIGHT];
        for (int i = 0; i < bgr.length; i++) {
            bgr[i] = (byte) light.applyAsInt(100);
        }
        for (Box box : red) {
            for (int i = 0; i < CELL * CELL; i++) {
                bgr[3 * (((int) box.y1() + i / CELL) * WIDTH + (int) box.x1() + i % CELL) + 2] = (byte) 230;
            }
        }
        return Picture.ofBgr(bgr, WIDTH, HEIGHT, 1);
    }

    private static Frames frames(int count, IntFunction<Picture> pictures) {
        return new Frames() {
            private int next;

            @Override
            public @Nullable Frame next() {
                return next == count ? null : new Frame(200L * next, pictures.apply(next++));
            }

            @Override
            public void close() {}
        };
    }

    private static <R> FramePredictor<R> open(PictureTask<R> task, VideoOptions video, int batchSize) {
        return FramePredictor.open(
                task, RED_CELLS, video, EngineOptions.DEFAULT.withBatchSize(batchSize), Limits.DEFAULT);
    }

    private static <R> List<FrameOutcome<R>> predict(PictureTask<R> task, int count, IntFunction<Picture> pictures) {
        try (FramePredictor<R> predictor = open(task, SKIPPING, 1)) {
            return predict(predictor, frames(count, pictures));
        }
    }

    private static <R> List<FrameOutcome<R>> predict(FramePredictor<R> predictor, Frames frames) {
        List<FrameOutcome<R>> outcomes = new ArrayList<>();
        predictor.predict(frames, (frame, outcome) -> outcomes.add(outcome));
        return outcomes;
    }

    private static List<Double> shares(List<FrameOutcome<Detections>> frames) {
        return frames.stream().map(FrameOutcome::runShare).toList();
    }

    private static List<Box> boxes(Detections found) {
        return found.detections().stream().map(Detection::box).toList();
    }
}
