package io.millrace.engine.internal.format.coreml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Damage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PackageTest {
    private static final String MANIFEST =
            """
            {"rootModelIdentifier": "m", "itemInfoEntries": {"w": {"path": "inner/weights"}, "m": {"path": "%s"}}}
            """;

    @TempDir
    Path folder;

    @Test
    void findsTheModelThroughItsManifestOrByItsOwnFile() throws IOException {
        Path bundle = folder.resolve("net.mlpackage");
        Path inner = Cases.unpack("classifier", bundle.resolve("Data/inner"));
        Files.writeString(bundle.resolve("Manifest.json"), MANIFEST.formatted("inner/" + Cases.PROGRAM));

        assertThat(List.of(folder, bundle, inner))
                .allSatisfy(path -> assertThat(Model.read(path).labels()).containsExactly("ant", "bee", "cow"));
    }

    @ParameterizedTest
    @CsvSource({
        "../../model.mlmodel, outside the model's folder",
        "gone.mlmodel, Data/gone.mlmodel",
        "\", not valid JSON"
    })
    void refusesAManifestThatLeadsNowhere(String path, String message) throws IOException {
        Files.writeString(folder.resolve("Manifest.json"), MANIFEST.formatted(path));

        assertThatThrownBy(() -> Model.read(folder))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aPictureInputTakesRawPixelsInItsOwnChannelOrder() throws IOException {
        Model model = Model.read(Cases.unpack("classifier", folder));

        assertThat(model.inputs()).containsExactly(TensorSpec.of("x", DataType.FLOAT32, 1, 3, 2, 2));
        assertThat(model.metadata()).containsEntry("millrace.pixels", "bgr");
        assertThat(Preprocessing.of(9, 9, Fit.CROP, ChannelOrder.RGB)
                        .withImageNetStatistics()
                        .forModel(model))
                .usingRecursiveComparison()
                .isEqualTo(Preprocessing.of(2, 2, Fit.CROP, ChannelOrder.BGR));
    }

    @Test
    void aPipelineHasItsOwnFeaturesLabelsAndMetadata() throws IOException {
        Model model = Model.read(Cases.unpack("pipeline", folder));

        assertThat(model.inputs()).map(TensorSpec::name).containsExactly("x", "y", "confidenceThreshold");
        assertThat(model.outputs()).map(TensorSpec::name).containsExactly("coordinates", "confidence");
        assertThat(model.labels()).containsExactly("cat", "dog");
        assertThat(model.metadata()).containsEntry("task", "detect");
    }

    @Test
    void integersKeepTheirDeclaredType() throws IOException {
        Model model = Model.read(Cases.unpack("integers", folder));

        assertThat(Stream.concat(model.inputs().stream(), model.outputs().stream()))
                .map(TensorSpec::type)
                .containsOnly(DataType.INT32);
    }

    @Test
    void saysHowToExportInPlaceOfTheOlderType() throws IOException {
        assertRefused(Wire.Model.newBuilder().setNetwork(ByteString.EMPTY).build(), "older neural-network type");
    }

    @Test
    void saysHowToExportInPlaceOfAModelOfAnotherKind() throws IOException {
        assertRefused(
                Wire.Model.newBuilder()
                        .setDescription(Wire.Description.getDefaultInstance())
                        .build(),
                "mlprogram");
    }

    @Test
    void refusesDeepNesting() throws IOException {
        Wire.Model model = Wire.Model.getDefaultInstance();
        for (int level = 0; level < 100; level++) {
            model = Wire.Model.newBuilder()
                    .setPipeline(Wire.Pipeline.newBuilder().addStage(model))
                    .build();
        }
        assertRefused(model, "past the limit of 64");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pipeline", "compressed_ios18", "control", "convolutions_fixed", "recurrent", "shapes"})
    void aDamagedProgramGivesAModelOrARefusal(String name) throws IOException {
        Path program = Cases.unpack(name, folder);
        Damage.expectModelOrRefusal(program, program, 40);
    }

    @Test
    void damagedWeightsGiveAModelOrARefusal() throws IOException {
        Damage.expectModelOrRefusal(Cases.unpack("compressed_ios16", folder), folder.resolve(Cases.WEIGHTS), 40);
    }

    private void assertRefused(Wire.Model model, String message) throws IOException {
        Path file = Files.write(folder.resolve(Cases.PROGRAM), model.toByteArray());
        assertThatThrownBy(() -> Model.read(file))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining(message);
    }
}
