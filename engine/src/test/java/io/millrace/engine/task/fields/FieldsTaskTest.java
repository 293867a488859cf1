package io.millrace.engine.task.fields;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.task.Outcome;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Models;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FieldsTaskTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            FLOAT32 | -1 1    | {"x": 3}                          | [3.0]
            FLOAT32 | -1 2    | {"o": {"x": 9}, "x": [true, 2.5]} | [1.0, 2.5]
            FLOAT32 | -1 2    | {"x": [[1, 2], [3, 4]]}           | [[1.0, 2.0], [3.0, 4.0]]
            FLOAT32 | 1 2 -1  | {"x": [[1], [2]]}                 | [[1.0], [2.0]]
            FLOAT64 | -1 -1   | {"x": ["NaN", "-Infinity", 0.1]}  | [NaN, -Infinity, 0.1]
            INT64   | -1      | {"x": 9007199254740993}           | 9007199254740993
            INT64   | -1      | {"x": 9007199254740993.0}         | 9007199254740993
            UINT64  | -1      | {"x": 18446744073709551615}       | 18446744073709551615
            INT8    | 2       | {"x": [-128, 0e-999999999]}       | [-128, 0]
            BOOL    | -1 2    | {"x": [false, 1]}                 | [false, true]
            STRING  | -1 2    | {"x": ["Zürich 🙂", ""]}          | [Zürich 🙂, ]
            """)
    void aFieldFillsTheInputOfItsName(DataType type, String shape, String record, String expected) {
        try (Predictor<Outputs> echo = Predictor.open(FieldsTask.builder().build(), echo(type, shape))) {
            assertThat(echo.predict(record.getBytes(UTF_8)).get("y").value()).hasToString(expected);
            assertThat(echo.predict(("\uFEFF" + record + "\r\n").getBytes(UTF_8))
                            .get("y")
                            .value())
                    .hasToString(expected);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            FLOAT32 | {"X": [1]}            | BAD_SHAPE | 'x' is missing
            FLOAT32 | {"x": ["1"]}          | BAD_SHAPE | 'x' holds text
            FLOAT32 | {"x": [null]}         | BAD_SHAPE | 'x' holds null
            FLOAT32 | {"x": {"a": 1}}       | BAD_SHAPE | 'x' holds an object
            FLOAT32 | {"x": [[1, 2], [3]]}  | BAD_SHAPE | 'x' is a ragged
            FLOAT32 | {"x": [1, [3]]}       | BAD_SHAPE | 'x' is a ragged
            FLOAT32 | {"x": [[], 3]}        | BAD_SHAPE | 'x' is a ragged
            FLOAT32 | {"x": [[[1]]]}        | BAD_SHAPE | 'x' has the shape [1, 1, 1]
            FLOAT32 | {"x": [1e39]}         | BAD_SHAPE | outside the range
            FLOAT64 | {"x": [1e999]}        | BAD_SHAPE | outside the range
            INT64   | {"x": [1e999999999]}  | BAD_SHAPE | outside the range
            INT64   | {"x": [1e-999999999]} | BAD_SHAPE | a fraction
            UINT8   | {"x": [256]}          | BAD_SHAPE | outside the range
            UINT8   | {"x": [-1]}           | BAD_SHAPE | outside the range
            STRING  | {"x": [1]}            | BAD_SHAPE | 'x' holds a number
            FLOAT32 | {"x": 1, "x": 2}      | CORRUPT   | 'x' appears twice
            FLOAT32 | {"x": [1              | CORRUPT   | not valid JSON
            FLOAT32 | {"x": 1, "z": [1      | CORRUPT   | not valid JSON
            FLOAT32 | {"x": NaN}            | CORRUPT   | in quotes
            FLOAT32 | {"x": 1} {}           | CORRUPT   | more than one
            FLOAT32 | [1]                   | CORRUPT   | not a JSON object
            FLOAT64 | {"x": [1,2,3,4,5]}    | TOO_LARGE | 'x' takes the inputs past the limit of 32
            FLOAT32 | {"z": [[[[[1]]]]]}    | TOO_LARGE | more than 5 levels
            """)
    void aBadRecordFailsAloneAndSaysWhy(DataType type, String record, FailureKind kind, String words) {
        Limits limits = Limits.DEFAULT
                .withMaxTensorBytes(type == DataType.STRING ? 1000 : 32)
                .withMaxNesting(5);
        byte[] good = (type == DataType.STRING ? "{\"x\": [\"a\"]}" : "{\"x\": [1]}").getBytes(UTF_8);
        try (Predictor<Outputs> echo =
                Predictor.open(FieldsTask.builder().build(), echo(type, "-1 -1"), EngineOptions.DEFAULT, limits)) {
            List<Outcome<Outputs>> outcomes = echo.predictAll(List.of(good, record.getBytes(UTF_8), good));

            assertThat(outcomes)
                    .extracting(outcome -> outcome.failure() == null)
                    .containsExactly(true, false, true);
            assertThat(outcomes.get(1).failure().kind()).isEqualTo(kind);
            assertThat(outcomes.get(1).failure().message()).contains(words);
        }
    }

    @Test
    void namesAndPointersMakeOneRowFromJsonAndFromJava() {
        FieldsTask task = FieldsTask.builder()
                .input("x", "amount", "items", "/customer/a~1b", "/items/0")
                .nullAsNan(true)
                .build();
        Map<String, Object> fields =
                new HashMap<>(Map.of("items", new int[] {2, 3}, "customer", Map.of("a/b", new BigDecimal("4.5"))));
        try (Predictor<Outputs> echo = Predictor.open(task, echo(DataType.FLOAT32, "-1 5"))) {
            assertThatThrownBy(() -> echo.predictFields(fields)).hasMessage("the field 'amount' is missing");
            fields.put("amount", null);

            assertThat(List.of(
                            echo.predictFields(fields),
                            echo.predict("{\"customer\": {\"a/b\": 4.5}, \"items\": [2, 3], \"amount\": null}"
                                    .getBytes(UTF_8))))
                    .allSatisfy(outputs -> assertThat(outputs.get("y").tensor())
                            .isEqualTo(Tensor.of(new float[] {Float.NaN, 2, 3, 4.5f, 2}, 5)));
            fields.put("items", List.of(2));
            assertThatThrownBy(() -> echo.predictFields(fields)).hasMessageContaining("hold 4 values");
        }
    }

    @Test
    void fieldsThatCannotFitAreRefusedAtOpen() {
        Model model = echo(DataType.FLOAT32, "-1 2");

        assertThatThrownBy(() ->
                        Predictor.open(FieldsTask.builder().input("X", "a").build(), model))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("names the input 'X'");
        assertThatThrownBy(() -> Predictor.open(
                        FieldsTask.builder().input("x", "a", "b", "c").build(), model))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("too many");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"-1 1 | 0.0", "-1 | 0.0", "-1 -1 | [0.0]", "1 2 2 | [[0.0, 0.0], [0.0, 0.0]]", "2 | [0.0, 0.0]"})
    void theExampleRecordIsOneThatTheModelTakes(String shape, String expected) {
        Model model = echo(DataType.FLOAT32, shape);
        Map<String, Object> example = FieldsTask.exampleRecord(model).orElseThrow();

        assertThat(example.get("x")).hasToString(expected);
        try (Predictor<Outputs> echo = Predictor.open(FieldsTask.builder().build(), model)) {
            assertThat(echo.predictFields(example).get("y").tensor().floats()).containsOnly(0);
        }
    }

    private static Model echo(DataType type, String shape) {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = graph.input(TensorSpec.of(
                "x",
                type,
                Stream.of(shape.split(" ")).mapToLong(Long::parseLong).toArray()));
        graph.output(graph.add("Identity", x), TensorSpec.unknown("y"));
        return Models.of(graph.build());
    }
}
