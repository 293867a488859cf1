package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.engine.testing.Models;
import io.millrace.local.KafkaAndFlink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TensorColumnsIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    private static final String ERROR = "`error` ROW<message STRING>";
    private static final String CLASSICAL = "../engine/src/test/resources/classical/";

    private final StreamTableEnvironment sql = StreamTableEnvironment.create(LOCAL.environment());

    @Test
    void scalarColumnsGiveALabelAndAMapAndANullKeepsItsRow() throws IOException {
        JsonNode sample = new ObjectMapper()
                .readTree(Files.readAllLines(Path.of(CLASSICAL + "sklearn-forest.jsonl"))
                        .get(0));
        JsonNode record = sample.get("record");
        sql.executeSql(
                "CREATE TEMPORARY VIEW t AS SELECT * FROM (VALUES (%s, %s, '%s'), (1.0, 1, CAST(NULL AS STRING))) AS v (a, b, c)"
                        .formatted(
                                record.get("amount"),
                                record.get("floor"),
                                record.get("city").asText()));
        createModel(
                "amount DOUBLE, `floor` BIGINT, city STRING",
                "output_label STRING, output_probability MAP<STRING, DOUBLE>",
                CLASSICAL + "sklearn-forest.onnx",
                "");

        List<Row> rows = query(
                "SELECT output_label, output_probability['fraud'], `error`.message FROM ML_PREDICT(TABLE t, MODEL m, DESCRIPTOR(a, b, c))");

        assertThat(rows)
                .hasSize(2)
                .contains(Row.of(null, null, "the field 'city' holds null"))
                .anySatisfy(row -> {
                    assertThat(row.getField(0))
                            .isEqualTo(sample.at("/outputs/output_label").asText());
                    assertThat(row.<Double>getFieldAs(1))
                            .isCloseTo(
                                    sample.at("/outputs/output_probability/fraud")
                                            .asDouble(),
                                    within(1e-5));
                });
    }

    @Test
    void arraysAndRowsMakeOneRowEvenIfTheTablesTypesAreNarrower(@TempDir Path folder) {
        sql.executeSql("CREATE TEMPORARY VIEW t AS SELECT ARRAY[1, 2] AS a, CAST(ROW(3) AS ROW<age INT>) AS b");
        createModel(
                "items ARRAY<DOUBLE>, customer ROW<age INT>",
                "y ARRAY<FLOAT>",
                Models.write(Models.scaling(2), folder.resolve("twice.onnx")),
                ", 'tensor.inputs.x' = 'items, /customer/age'");

        assertThat(query("SELECT y, `error` FROM ML_PREDICT(TABLE t, MODEL m, DESCRIPTOR(a, b))"))
                .containsExactly(Row.of(new Float[] {2f, 4f, 6f}, null));
    }

    @Test
    void aRegressorsOneValueMayBeAScalarColumn() throws IOException {
        JsonNode sample = new ObjectMapper()
                .readTree(Files.readAllLines(Path.of(CLASSICAL + "xgboost-amounts.jsonl"))
                        .get(0));
        sql.executeSql("CREATE TEMPORARY VIEW t AS SELECT ARRAY%s AS a"
                .formatted(sample.at("/record/X").toString().replace("null", "CAST(NULL AS DOUBLE)")));
        createModel(
                "X ARRAY<DOUBLE>",
                "variable DOUBLE",
                CLASSICAL + "xgboost-amounts.onnx",
                ", 'tensor.null-as-nan' = 'true'");

        Row row = query("SELECT variable FROM ML_PREDICT(TABLE t, MODEL m, DESCRIPTOR(a))")
                .get(0);

        assertThat(row.<Double>getFieldAs(0))
                .isCloseTo(sample.at("/outputs/variable/0").asDouble(), within(1e-5));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            X ARRAY<STRING> | label STRING | the column `X` is ARRAY<STRING>, but the model takes X float32[?, 4]
            X DOUBLE        | label STRING | the column `X` is DOUBLE
            Y ARRAY<FLOAT>  | label STRING | INPUT has no column `X`
            X ARRAY<FLOAT>  | label BIGINT | OUTPUT (`label` STRING, `probabilities` MAP<STRING, FLOAT>, `model_id`
            X ARRAY<FLOAT>  | other STRING | OUTPUT (`label` STRING
            """)
    void aMismatchIsRefusedAtPlanning(String input, String output, String words) {
        sql.executeSql("CREATE TABLE t (a " + input.substring(2) + ") WITH ('connector' = 'datagen')");
        createModel(input, output, CLASSICAL + "lightgbm-classes.onnx", "");

        assertThatThrownBy(() -> sql.explainSql("SELECT * FROM ML_PREDICT(TABLE t, MODEL m, DESCRIPTOR(a))"))
                .isInstanceOf(ValidationException.class)
                .hasMessageContaining(words);
    }

    private void createModel(String input, String output, Object model, String options) {
        sql.executeSql(
                "CREATE MODEL m INPUT (%s) OUTPUT (%s, %s) WITH ('provider' = 'millrace', 'task' = 'tensor', 'model' = '%s'%s)"
                        .formatted(input, output, ERROR, model, options));
    }

    private List<Row> query(String query) {
        return CollectionUtil.iteratorToList(sql.executeSql(query).collect());
    }
}
