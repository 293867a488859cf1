package io.millrace.engine.task.pose;

import static java.lang.Math.cos;
import static java.lang.Math.sin;
import static java.lang.Math.toRadians;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Picture;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.Pictures;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeadPoseTaskTest {
    /** Blue on the left and red on the right. */
    private static final byte[] FRAME = Pictures.png(200, 100, (x, y) -> x < 100 ? 0x0000ff : 0xff0000);

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"0, 0, 0", "30, -20, 10", "-75, 60, -130", "89.9, 25, -40", "-89.9, -10, 35"})
    void sixDRepNetsVectorsGiveTheAnglesThatMadeThem(double yaw, double pitch, double roll) {
        double[] matrix = matrix(yaw, pitch, roll);

        Face face = only(sixDRepNet(matrix));

        assertThat(angles(face)).containsExactly(new double[] {yaw, pitch, roll}, within(0.02));
        assertThat(face.rotation().stream().mapToDouble(Double::doubleValue).toArray())
                .containsExactly(matrix, within(1e-6));
    }

    @ParameterizedTest
    @CsvSource({"90, 15", "-90, 55"})
    void atTheSingularityRollIsFoldedIntoPitch(double yaw, double pitch) {
        assertThat(angles(only(sixDRepNet(matrix(yaw, 35, 20)))))
                .containsExactly(new double[] {yaw, pitch, 0}, within(1e-3));
    }

    @Test
    void vectorsThatSpanNoPlaneFailTheRecord() {
        assertThatThrownBy(() -> only(sixDRepNet(new double[9]))).isInstanceOf(RecordException.class);
    }

    /** Intel's demo turns the nose by the pitch, then by the yaw and then by the roll, so its direction follows. */
    @ParameterizedTest
    @CsvSource({"angle_%s_fc, 50, 30, 0", "fc_%s, -20, -40, 25"})
    void intelsAnglesPointTheNoseTheSameWay(String name, float yaw, float pitch, float roll) {
        Map<String, Tensor> outputs = Map.of(
                name.formatted("y"), Tensor.of(new float[] {yaw}, 1, 1),
                name.formatted("p"), Tensor.of(new float[] {pitch}, 1, 1),
                name.formatted("r"), Tensor.of(new float[] {roll}, 1, 1));

        Angles ours = new IntelHeadPose().read(outputs).angles();

        double right = sin(toRadians(yaw)) * cos(toRadians(pitch));
        double down = sin(toRadians(pitch));
        assertThat(-sin(toRadians(ours.yaw())))
                .isCloseTo(right * cos(toRadians(roll)) - down * sin(toRadians(roll)), within(1e-9));
        assertThat(-cos(toRadians(ours.yaw())) * sin(toRadians(ours.pitch())))
                .isCloseTo(right * sin(toRadians(roll)) + down * cos(toRadians(roll)), within(1e-9));
    }

    @Test
    void intelsAnswerIsAveragedWithTheMirrorImages() {
        Tensor zero = Tensor.zeros(DataType.FLOAT32, 1, 1);
        GraphBuilder graph = Pictures.answering(Map.of("fc_p", zero, "fc_r", zero), 1, 3, 60, 60);
        String firstBlue = graph.node("Gather", graph.add("Flatten", "picture"), graph.ints(0))
                .with("axis", 1)
                .output();
        graph.output(graph.add("Div", firstBlue, graph.scalar(-5)), TensorSpec.unknown("fc_y"));

        assertThat(only(Models.of(graph.build())).yaw()).isCloseTo((255 / 5 - 0) / 2.0, within(1e-6));
    }

    @Test
    void eachFaceIsCutFromItsOwnPlaceEvenAtAnEdgeOrWhenTiny() {
        List<Face> faces = faces(HeadPoseTask.builder().minFaceSize(0));

        assertThat(faces).extracting(Face::score).containsExactly(0.875, 0.75, 0.625);
        assertThat(faces).extracting(face -> Math.round(face.yaw())).containsExactly(-1L, 1L, 1L);
        assertThat(faces).extracting(face -> Math.round(face.roll())).containsExactly(1L, -1L, -1L);
        assertThat(faces.get(1).box()).isEqualTo(new Box(0, 0, 50, 50));
    }

    @Test
    void aFaceOfAFewPixelsIsLeftOut() {
        assertThat(faces(HeadPoseTask.builder())).extracting(Face::score).containsExactly(0.875, 0.75);
        assertThat(faces(HeadPoseTask.builder().minFaceSize(51))).isEmpty();
    }

    @Test
    void theSettingsChooseAmongTheFaces() {
        assertThat(faces(HeadPoseTask.builder().maxFaces(2)))
                .extracting(Face::score)
                .containsExactly(0.875, 0.75);
        assertThat(faces(HeadPoseTask.builder().select(HeadPoseTask.Select.LARGEST)))
                .extracting(Face::score)
                .containsExactly(0.75);
        assertThat(faces(HeadPoseTask.builder().minScore(0.9))).isEmpty();
    }

    @Test
    void aWiderMarginTakesInTheSurroundings() {
        // The crop is then 250 wide from x = -100, so a fifth of it is red.
        assertThat(faces(HeadPoseTask.builder().margin(2)).get(1).yaw()).isCloseTo(0.6, within(0.03));
    }

    @Test
    void sixDRepNetsCropIsCutAtTheEdgeAndAntialiased() {
        SixDRepNet family = new SixDRepNet();
        // A white left edge, which a crop that is not cut would repeat, and lines that aliasing would miss.
        Picture lines = Pictures.of(896, 896, (x, y) -> x % 4 == 0 ? 0xffffff : 0);

        Tensor input = family.input(family.preprocessing().withMean(0).withScale(1), lines, new Box(-300, 0, 896, 896));

        assertThat(input.getDouble(10)).isCloseTo(255 / 4.0, within(1.0));
        assertThat(input.getDouble(200)).isCloseTo(255 / 4.0, within(1.0));
    }

    @Test
    void drawsTheForwardAxisWhereTheFaceLooks() {
        // At this size a line is two pixels wide, so it covers those on the diagonal wholly.
        Picture black = Pictures.of(400, 400, (x, y) -> 0);
        Faces faces = new Faces(
                400,
                400,
                List.of(new Face(
                        black.bounds(), 1, 30, Math.toDegrees(Math.asin(0.5 / cos(toRadians(30)))), 0, List.of())));

        assertThat(Picture.decode(faces.draw(black).toPng(), Limits.DEFAULT).rgb(100, 100))
                .isEqualTo(0x3070ff);
    }

    /** The "angles" are the crop's mean blue, green and red, from -1 to 1. */
    private List<Face> faces(HeadPoseTask.Builder task) {
        float[] rows = {
            0, 1, 0.875f, 0.75f, 0.25f, 0.875f, 0.5f,
            0, 1, 0.75f, -0.125f, -0.25f, 0.25f, 0.5f,
            0, 1, 0.625f, 0.3f, 0.8f, 0.304f, 0.805f
        };
        Graph detector = Pictures.answering(Map.of("out", Tensor.of(rows, 1, 1, 3, 7)), 1, 3, 30, 30)
                .build();
        GraphBuilder pose = Pictures.answering(Map.of(), 1, 3, 64, 64);
        pose.output(pose.add("Flatten", pose.add("GlobalAveragePool", "picture")), TensorSpec.unknown("angles"));
        task.detector(Models.write(detector, folder.resolve("faces.onnx")).toString());
        return Pictures.predict(task.build(), Models.of(pose.build()), FRAME).faces();
    }

    /** Rz(roll) Ry(yaw) Rx(pitch), multiplied out. */
    private static double[] matrix(double yaw, double pitch, double roll) {
        double y = toRadians(yaw);
        double p = toRadians(pitch);
        double r = toRadians(roll);
        return new double[] {
            cos(r) * cos(y),
            cos(r) * sin(y) * sin(p) - sin(r) * cos(p),
            cos(r) * sin(y) * cos(p) + sin(r) * sin(p),
            sin(r) * cos(y),
            sin(r) * sin(y) * sin(p) + cos(r) * cos(p),
            sin(r) * sin(y) * cos(p) - cos(r) * sin(p),
            -sin(y),
            cos(y) * sin(p),
            cos(y) * cos(p)
        };
    }

    /** A model whose vectors are neither of unit length nor at right angles, as the real one's are not. */
    private static Model sixDRepNet(double[] matrix) {
        float[] vectors = new float[6];
        for (int row = 0; row < 3; row++) {
            vectors[row] = (float) (3 * matrix[3 * row]);
            vectors[3 + row] = (float) (2 * matrix[3 * row + 1] + 0.5 * matrix[3 * row]);
        }
        return Models.of(Pictures.answering(Map.of("out", Tensor.of(vectors, 1, 6)), 1, 3, 224, 224)
                .build());
    }

    private static Face only(Model model) {
        List<Face> faces =
                Pictures.predict(HeadPoseTask.builder().build(), model, FRAME).faces();
        assertThat(faces).extracting(Face::box).containsExactly(new Box(0, 0, 200, 100));
        return faces.get(0);
    }

    private static double[] angles(Face face) {
        return new double[] {face.yaw(), face.pitch(), face.roll()};
    }
}
