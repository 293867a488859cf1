package io.millrace.engine.task.fields;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.task.Outcome;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.TensorTask;
import io.millrace.engine.tensor.Npz;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.Tensors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The models and their libraries' answers come from {@code tools/classical_cases.py}. */
class ClassicalModelsTest {
    private static final Path FOLDER = Path.of("src/test/resources/classical");
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final FieldsTask TASK = FieldsTask.builder().nullAsNan(true).build();

    @ParameterizedTest
    @CsvSource({
        "sklearn-forest, 16",
        "sklearn-linear, 16",
        "sklearn-text, 16",
        "sklearn-words, 16",
        "sklearn-bigrams, 16",
        "sklearn-network, 16",
        "sklearn-sequence, 16",
        "xgboost-classes, 16",
        "xgboost-amounts, 16",
        "lightgbm-classes, 16",
        "lightgbm-amounts, 16"
    })
    void answersEqualTheLibrarysAloneAndInBatchesFromAnEngineFile(String name, int batchSize, @TempDir Path folder)
            throws IOException {
        Model model = Model.read(FOLDER.resolve(name + ".onnx"));
        model.save(folder.resolve("model.millrace"));
        List<JsonNode> cases = new ArrayList<>();
        for (String line : Files.readAllLines(FOLDER.resolve(name + ".jsonl"))) {
            cases.add(JSON.readTree(line));
        }
        List<byte[]> records = cases.stream()
                .map(one -> one.get("record").toString().getBytes(UTF_8))
                .toList();
        EngineOptions batching = EngineOptions.DEFAULT.withBatchSize(16);

        try (Predictor<Outputs> alone = Predictor.open(TASK, model);
                Predictor<Outputs> batched =
                        Predictor.open(TASK, Model.read(folder.resolve("model.millrace")), batching, Limits.DEFAULT);
                Engine engine = model.load(batching)) {
            List<Outcome<Outputs>> together = batched.predictAll(records);
            for (int i = 0; i < cases.size(); i++) {
                expect(cases.get(i).get("outputs"), alone.predict(records.get(i)));
                expect(cases.get(i).get("outputs"), together.get(i).answerOrThrow());
            }
            assertThat(engine.batchSize()).isEqualTo(batchSize);
        }
    }

    @Test
    void anUnknownCategoryFailsAloneInItsBatch() {
        try (Predictor<Outputs> predictor =
                Predictor.open(TASK, forest(), EngineOptions.DEFAULT.withBatchSize(4), Limits.DEFAULT)) {
            List<Outcome<Outputs>> outcomes = predictor.predictFields(
                    List.of("Oslo", "Atlantis", "東京"), city -> Map.of("amount", 2, "floor", 1, "city", city));

            assertThat(outcomes)
                    .extracting(outcome -> outcome.failure() == null)
                    .containsExactly(true, false, true);
            assertThat(outcomes.get(0).answer().text("output_label")).isEqualTo("fraud");
            assertThat(outcomes.get(0).answer().number("output_probability", "fraud"))
                    .isGreaterThan(0.5);
        }
    }

    @Test
    void stringsGoInAndOutAsNumPyArrays() {
        Map<String, Tensor> inputs = new HashMap<>(Map.of(
                "amount", Tensor.of(new float[] {2, -2}, 2, 1),
                "floor", Tensor.of(new long[] {1, 1}, 2, 1),
                "city", Tensor.ofStrings(List.of("Zürich", "Oslo"), 2, 1)));
        try (Predictor<Tensors> predictor = Predictor.open(new TensorTask(), forest())) {
            byte[] result = Npz.write(predictor.predict(Npz.write(inputs)).byName());

            assertThat(Npz.read(result, Limits.DEFAULT).get("output_label").strings())
                    .containsExactly("fraud", "fine");
            inputs.put("floor", inputs.get("city"));
            assertThatThrownBy(() -> predictor.predict(Npz.write(inputs)))
                    .isInstanceOf(RecordException.class)
                    .hasMessageContaining("floor int64");
        }
    }

    @Test
    void stringsAreSlicedAlongAnyAxis() {
        Tensor table = Tensor.ofStrings(List.of("a", "b", "c", "d", "e", "f"), 2, 3);

        assertThat(table.slice(0, 1, 2)).isEqualTo(Tensor.ofStrings(List.of("d", "e", "f"), 1, 3));
        assertThat(table.slice(-1, 1, 3)).isEqualTo(Tensor.ofStrings(List.of("b", "c", "e", "f"), 2, 2));
    }

    private static Model forest() {
        return Model.read(FOLDER.resolve("sklearn-forest.onnx"));
    }

    private static void expect(JsonNode expected, Outputs outputs) {
        JsonNode actual = JSON.valueToTree(outputs.asMap());
        boolean same = expected.equals(
                (a, b) -> ((a.isNumber() && b.isNumber()) ? Math.abs(a.asDouble() - b.asDouble()) < 1e-5 : a.equals(b))
                        ? 0
                        : 1,
                actual);
        assertThat(same).as("%s should be %s", actual, expected).isTrue();
    }
}
