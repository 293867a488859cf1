package io.millrace.engine.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.image.Preprocessing.Overrides;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.Pictures;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class PreprocessingTest {
    private static final Picture TWO_PIXELS = Pictures.of(2, 1, (x, y) -> x == 0 ? 0x0a141e : 0x28323c);
    private static final Preprocessing RAW = Preprocessing.of(2, 1, Fit.STRETCH, ChannelOrder.RGB);

    static List<String> sizes() {
        return Cases.named("resized-");
    }

    @ParameterizedTest
    @MethodSource("sizes")
    void resizesAsOpenCvDoes(String size) {
        Tensor expected = Cases.array("resized-" + size);
        Preprocessing how = RAW.forModel(taking(DataType.UINT8, 1, expected.length(0), expected.length(1), 3));

        Tensor resized =
                how.apply(Picture.decode(Cases.bytes("noise"), Limits.DEFAULT)).tensor();

        assertThat(resized.type()).isEqualTo(DataType.UINT8);
        assertThat(resized.floats()).containsExactly(expected.floats(), within(1.001f));
    }

    @Test
    void shrinkingToAThirdTakesTheMiddlePixels() {
        Picture picture = Pictures.of(6, 6, (x, y) -> (x << 16) | (y << 8) | (x * x));

        assertThat(RAW.forModel(taking(DataType.UINT8, 1, 2, 2, 3))
                        .apply(picture)
                        .tensor()
                        .floats())
                .containsExactly(1, 1, 1, 4, 1, 16, 1, 4, 1, 4, 4, 16);
    }

    @Test
    void appliesMeanAndScaleInTheModelsChannelOrder() {
        Overrides changes = Overrides.NONE
                .withChannelOrder(ChannelOrder.BGR)
                .withMean(30.0, 10.0, 0.0)
                .withScale(10.0);

        Tensor input = RAW.forModel(taking(DataType.FLOAT32, 1, 3, 1, 2), changes)
                .apply(TWO_PIXELS)
                .tensor();

        assertThat(input).isEqualTo(Tensor.of(new float[] {0, 3, 1, 4, 1, 4}, 1, 3, 1, 2));
    }

    @Test
    void givesBrightnessToAModelWithOneChannel() {
        Preprocessing how = RAW.forModel(taking(DataType.FLOAT16, 1, 1, 1, 2));

        assertThat(how.apply(TWO_PIXELS).tensor().floats()).containsExactly(18, 48);
    }

    @Test
    void givesRawPixelsToAnInputThatIsDeclaredAsAnImage() {
        Graph graph = taking(DataType.FLOAT32, 1, 3, 1, 2).graph();
        Model model = Models.of(graph, Map.of("millrace.pixels", "bgr"), List.of());

        Tensor input = RAW.withScale(255).forModel(model).apply(TWO_PIXELS).tensor();

        assertThat(input.floats()).containsExactly(30, 60, 20, 50, 10, 40);
    }

    @Test
    void padsALetterboxWithGrey() {
        Tensor input = Preprocessing.of(2, 3, Fit.LETTERBOX, ChannelOrder.RGB)
                .apply(TWO_PIXELS)
                .tensor();

        assertThat(input.floats()).startsWith(114, 114, 10, 40, 114, 114);
    }

    @Test
    void repeatsTheEdgeForAPartThatReachesPastIt() {
        Tensor input = Preprocessing.of(4, 1, Fit.STRETCH, ChannelOrder.RGB)
                .apply(TWO_PIXELS, new Box(-2, 0, 2, 1))
                .tensor();

        assertThat(input.floats()).startsWith(10, 10, 10, 40);
    }

    @ParameterizedTest
    @CsvSource({
        "STRETCH, 128, 128, 0, 0, 256, 144",
        "LETTERBOX, 128, 128, 0, -56, 256, 200",
        "RECTANGLE, 128, 96, 0, -24, 256, 168",
        "CROP, 128, 128, 56, 0, 200, 144",
        "SHRINK, 128, 72, 0, 0, 256, 144"
    })
    void mapsTheWholeInputBackToThePicture(Fit fit, int width, int height, int x1, int y1, int x2, int y2) {
        Preprocessing.Prepared input =
                Preprocessing.of(128, 128, fit, ChannelOrder.RGB).apply(Pictures.of(256, 144, (x, y) -> 0));

        assertThat(input.tensor().shape()).containsExactly(1, 3, height, width);
        assertThat(input.placement().toPicture(new Box(0, 0, width, height)).iou(new Box(x1, y1, x2, y2)))
                .isCloseTo(1, within(1e-9));
    }

    /** The expected sizes are those of Transformers' DetrImageProcessor. */
    @ParameterizedTest
    @CsvSource({"640, 480, 1066, 800", "810, 1080, 800, 1066", "1000, 300, 1333, 400", "50, 50, 800, 800"})
    void scalesTheShortestEdgeAsFarAsTheLongestAllows(int width, int height, int inputWidth, int inputHeight) {
        Placement placement = Placement.of(Fit.SHORTEST_EDGE, new Box(0, 0, width, height), 1333, 800);

        assertThat(List.of(placement.width(), placement.height())).containsExactly(inputWidth, inputHeight);
    }

    @Test
    void refusesOverridesThatTheModelCannotTake() {
        Model fixed = taking(DataType.UINT8, 1, 8, 8, 3);

        assertThatThrownBy(() -> RAW.forModel(fixed, Overrides.NONE.withSize(16, 8)))
                .hasMessageContaining("16 x 8");
        assertThatThrownBy(() -> RAW.forModel(fixed, Overrides.NONE.withLayout(Layout.NCHW)))
                .hasMessageContaining("NCHW");
        assertThatThrownBy(() -> RAW.forModel(fixed, Overrides.NONE.withFit(Fit.SHRINK)))
                .hasMessageContaining("any size");
        assertThatThrownBy(() -> RAW.forModel(fixed, Overrides.NONE.withMean(1.0)))
                .hasMessageContaining("whole numbers");
    }

    @Test
    void refusesThreeMeansForOneChannel() {
        assertThatThrownBy(() -> RAW.forModel(taking(DataType.FLOAT32, 1, 1, 8, 8), Overrides.NONE.withMean(1, 2, 3)))
                .hasMessageContaining("one channel");
    }

    @Test
    void refusesAScaleThatWasMeantToMultiply() {
        assertThatThrownBy(() -> Overrides.NONE.withScale(1 / 255.0)).hasMessageContaining("divides");
    }

    private static Model taking(DataType type, long... shape) {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        graph.output(graph.add("Identity", graph.input(TensorSpec.of("x", type, shape))), TensorSpec.unknown("y"));
        return Models.of(graph.build());
    }
}
