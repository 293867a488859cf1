package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.args.TaskNames;
import io.millrace.engine.Limits;
import io.millrace.engine.image.Picture;
import io.millrace.engine.internal.demo.Scene;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.Detectors;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.Pictures;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.TaskType;
import io.millrace.tasks.internal.TaskTypes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Takes each task of {@link TaskTypes#PICTURES} through all that loops over that list. */
class EveryPictureTaskTest {
    private static final Scene SCENE = Scene.draw(2);

    /**
     * A model of a task's own, and what the task makes of {@link #SCENE} with it.
     *
     * @param summary a part of the summary
     * @param columns a part of the SQL columns
     */
    private record Sample(String model, String summary, String columns) {}

    @TempDir
    Path folder;

    static Stream<String> tasks() {
        return TaskTypes.PICTURES.stream().map(TaskType::name);
    }

    private Sample sample(String task) {
        return switch (task) {
            case "detect" -> new Sample("builtin:shapes", SCENE.shapes().get(0).label() + " ", "`class_id` INT");
            case "head-pose" ->
                new Sample(
                        constant(Map.of("fc_y", 0f, "fc_p", -20f, "fc_r", 0f), Map.of()), "pitch 20.0", "`yaw` DOUBLE");
            case "anomaly" ->
                new Sample(
                        constant(Map.of("score", 3f), Map.of("image_threshold", "2", "min", "0", "max", "4")),
                        "anomalous, score 0.75",
                        "`raw_score` DOUBLE");
            case "segment" -> {
                float[] ones = new float[16 * 16];
                Arrays.fill(ones, 1);
                Map<String, Tensor> outputs = Map.of(
                        "a",
                        Detectors.columns(new float[] {32, 32, 16, 8, 0.75f, 1}),
                        "b",
                        Tensor.of(ones, 1, 1, 16, 16));
                yield new Sample(yolo(task, outputs), "cat 0.75", "`polygons` ARRAY<ARRAY<ROW<`x` DOUBLE");
            }
            case "pose" ->
                new Sample(
                        yolo(task, Map.of("a", Detectors.columns(new float[] {32, 32, 16, 8, 0.75f, 30, 30, 1}))),
                        "cat 0.75",
                        "`keypoints` ARRAY<ROW<`x` DOUBLE, `y` DOUBLE, `score` DOUBLE");
            case "obb" ->
                new Sample(
                        yolo(task, Map.of("a", Detectors.columns(new float[] {32, 32, 16, 8, 0.75f, 1}))),
                        "cat 0.75",
                        "`corners` ARRAY<ROW<`x` DOUBLE");
            case "classify" ->
                new Sample(
                        yolo(task, Map.of("a", Tensor.of(new float[] {0}, 1, 1))),
                        "cat 0.5",
                        "`classes` ARRAY<ROW<`label` STRING");
            default -> throw new AssertionError("add a sample for the task " + task);
        };
    }

    @ParameterizedTest
    @MethodSource("tasks")
    void predictDrawsAResultThatDemoCanSummarise(String task) throws IOException {
        Sample sample = sample(task);
        Path picture = Files.write(folder.resolve("scene.jpg"), SCENE.jpeg());

        JsonNode result = Millrace.succeed(
                        "predict", task, "--model", sample.model(), "--draw", folder.resolve("drawn"), picture)
                .lines()
                .get(0);

        assertThat(List.of(result.path("width").asInt(), result.path("height").asInt()))
                .containsExactly(Scene.WIDTH, Scene.HEIGHT);
        assertThat(((PictureTaskType<?>) TaskNames.find(task).orElseThrow()).summary(result))
                .contains(sample.summary());
        Picture drawn = Picture.decode(Files.readAllBytes(folder.resolve("drawn/scene.jpg")), Limits.DEFAULT);
        assertThat(changedPixels(Picture.decode(SCENE.jpeg(), Limits.DEFAULT), drawn))
                .isGreaterThan(200);
    }

    @ParameterizedTest
    @MethodSource("tasks")
    void inspectNamesTheTaskOfItsModel(String task) {
        JsonNode facts = Millrace.parse(
                Millrace.succeed("inspect", sample(task).model(), "--json").out());

        assertThat(facts.path("task").asText()).isEqualTo(task);
        assertThat(facts.path("family").isTextual()).isTrue();
    }

    @ParameterizedTest
    @MethodSource("tasks")
    void sqlPlansTheColumnsThatItOffers(String task) {
        Sample sample = sample(task);

        Throwable refusal = catchThrowableOfType(ValidationException.class, () -> plan(task, sample, "wrong INT"));
        while (refusal.getCause() instanceof ValidationException cause) {
            refusal = cause;
        }
        String offered = refusal.getMessage().replaceFirst("(?s).*\nOUTPUT \\((.*)\\)", "$1");

        assertThat(offered).startsWith("`width` INT, `height` INT").contains(sample.columns());
        assertThat(plan(task, sample, offered)).contains("MLPredict");
    }

    private static String plan(String task, Sample sample, String output) {
        TableEnvironment sql = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
        sql.executeSql("CREATE TABLE frames (picture BYTES) WITH ('connector' = 'datagen')");
        sql.executeSql(
                "CREATE MODEL m INPUT (picture BYTES) OUTPUT (%s) WITH ('provider' = 'millrace', 'task' = '%s', 'model' = '%s')"
                        .formatted(output, task, sample.model()));
        return sql.explainSql("SELECT * FROM ML_PREDICT(TABLE frames, MODEL m, DESCRIPTOR(picture))");
    }

    /** Writes a model whose outputs are these numbers, whatever the picture. */
    private String constant(Map<String, Float> outputs, Map<String, String> metadata) {
        Map<String, Tensor> tensors = new HashMap<>();
        outputs.forEach((name, value) -> tensors.put(name, Tensor.of(new float[] {value}, 1, 1)));
        return Models.write(Pictures.answering(tensors, 1, 3, 60, 60).build(), metadata, folder.resolve("model.onnx"))
                .toString();
    }

    private String yolo(String task, Map<String, Tensor> outputs) {
        Map<String, String> metadata = Map.of("task", task, "names", "['cat']");
        return Models.write(Pictures.answering(outputs, 1, 3, 64, 64).build(), metadata, folder.resolve("model.onnx"))
                .toString();
    }

    /** Counts the pixels in which a channel moved by more than saving as JPEG explains. */
    private static long changedPixels(Picture before, Picture after) {
        return IntStream.range(0, before.width() * before.height())
                .filter(i -> {
                    int was = before.rgb(i % before.width(), i / before.width());
                    int now = after.rgb(i % before.width(), i / before.width());
                    return IntStream.of(0, 8, 16)
                            .anyMatch(shift -> Math.abs((was >> shift & 0xff) - (now >> shift & 0xff)) > 80);
                })
                .count();
    }
}
