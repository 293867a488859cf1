package io.millrace.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.within;

import com.sun.net.httpserver.HttpServer;
import io.millrace.engine.Model;
import io.millrace.engine.internal.demo.Scene;
import io.millrace.engine.task.TensorTask;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.Pictures;
import io.millrace.local.KafkaAndFlink;
import io.millrace.operators.Inference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PredictIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    private static final String DETECT = "'task' = 'detect', 'model' = 'builtin:shapes'";
    private static final String ERROR = "`error` ROW<`kind` STRING, `message` STRING>";

    private final StreamTableEnvironment sql = StreamTableEnvironment.create(LOCAL.environment());

    /** Each part has a model of its own, so neither works by the other's cached file. */
    @ParameterizedTest
    @CsvSource({"true", "false"})
    void aJobHasBothAQueryAndInferenceInEitherOrder(boolean queryFirst, @TempDir Path folder) throws Exception {
        StreamExecutionEnvironment env = LOCAL.environment();
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        tables.createTemporaryView(
                "frames",
                tables.fromValues(Row.of((Object) Scene.draw(5).jpeg())).as("picture"));
        tables.executeSql("CREATE MODEL m INPUT (picture BYTES) OUTPUT (width INT, " + ERROR
                + ") WITH ('provider' = 'millrace', " + DETECT + ")");
        Supplier<DataStream<String>> query = () -> tables.toDataStream(
                        tables.sqlQuery("SELECT width FROM ML_PREDICT(TABLE frames, MODEL m, DESCRIPTOR(picture))"))
                .map(row -> "width " + row.getField(0));
        String twice =
                Models.write(Models.scaling(2), folder.resolve("twice.onnx")).toString();
        Supplier<DataStream<String>> inference = () -> Inference.of(twice, new TensorTask())
                .applyTo(env.fromData("no tensor"), text -> text.getBytes(UTF_8))
                .map(prediction -> "failed " + prediction.failed());

        DataStream<String> both = queryFirst
                ? query.get().union(inference.get())
                : inference.get().union(query.get());
        // Any later table makes the planner replace the environment's files again.
        DataStream<Row> all = tables.toDataStream(tables.fromDataStream(both));

        assertThat(all.executeAndCollect(2))
                .containsExactlyInAnyOrder(Row.of("width " + Scene.WIDTH), Row.of("failed true"));
    }

    @Test
    void fromAKafkaTableToAKafkaTableEveryRowIsKept() {
        String frames = LOCAL.newTopic("frames");
        String found = LOCAL.newTopic("found");
        Scene scene = Scene.draw(5);
        LOCAL.send(frames, "good", scene.jpeg());
        LOCAL.send(frames, "cut", Arrays.copyOf(scene.jpeg(), 2000));
        LOCAL.send(frames, "null", null);
        String kafka = "'connector' = 'kafka', 'properties.bootstrap.servers' = '" + LOCAL.bootstrapServers() + "'";
        sql.executeSql(
                """
                CREATE TABLE frames (camera STRING, picture BYTES) WITH (%s, 'topic' = '%s',
                  'scan.startup.mode' = 'earliest-offset', 'key.format' = 'raw', 'key.fields' = 'camera',
                  'value.format' = 'raw', 'value.fields-include' = 'EXCEPT_KEY')"""
                        .formatted(kafka, frames));
        sql.executeSql(
                "CREATE TABLE found (line STRING) WITH (%s, 'topic' = '%s', 'format' = 'raw')".formatted(kafka, found));
        createModel(
                "picture BYTES",
                "detections ARRAY<ROW<label STRING, box ROW<x2 DOUBLE, x1 DOUBLE>>>, " + ERROR,
                DETECT);

        sql.executeSql(
                """
                INSERT INTO found
                SELECT camera || ' ' || COALESCE(p.`error`.kind, d.label || ' ' || CAST(CAST((d.box.x1 + d.box.x2) / 2 AS INT) AS STRING))
                FROM ML_PREDICT(TABLE frames, MODEL m, DESCRIPTOR(picture)) AS p
                LEFT JOIN UNNEST(p.detections) AS d (label, box) ON TRUE""");

        List<String> lines = LOCAL.await(found, scene.shapes().size() + 2).stream()
                .map(record -> new String(record.value(), UTF_8))
                .toList();
        assertThat(lines).hasSize(scene.shapes().size() + 2).contains("cut corrupt", "null empty");
        assertThat(scene.shapes()).allSatisfy(shape -> assertThat(lines).anySatisfy(line -> {
            assertThat(line).startsWith("good " + shape.label());
            assertThat(Double.parseDouble(line.split(" ")[2]))
                    .isCloseTo(shape.box().getCenterX(), within(10.0));
        }));
    }

    @Test
    void aWrongOutputIsRefusedWithOneThatWorks() {
        sql.createTemporaryView(
                "frames", sql.fromValues(Row.of((Object) Scene.draw(1).jpeg())).as("picture"));
        createModel("picture BYTES", "detections STRING, " + ERROR, DETECT);
        String shown = refusal().replaceFirst("(?s).*\nOUTPUT \\((.*)\\)", "$1");
        sql.executeSql("DROP MODEL m");
        createModel("picture BYTES", shown, DETECT + ", 'detect.classes' = 'triangle'");

        Row row = CollectionUtil.iteratorToList(sql.executeSql(
                                "SELECT width, height, CARDINALITY(detections), detections[1].class_id, model_id FROM ML_PREDICT(TABLE frames, MODEL m, DESCRIPTOR(picture))")
                        .collect())
                .get(0);

        Model model = Model.read("builtin:shapes");
        long triangles = Scene.draw(1).shapes().stream()
                .filter(shape -> shape.label().equals("triangle"))
                .count();
        assertThat(row)
                .isEqualTo(Row.of(
                        Scene.WIDTH,
                        Scene.HEIGHT,
                        (int) triangles,
                        model.labels().indexOf("triangle"),
                        model.id()));
    }

    @Test
    void eachEntryIsAFieldOfADetectionsAttributes(@TempDir Path folder) {
        Path colours = Models.write(
                Pictures.answering(Map.of("y", Tensor.of(new float[] {0.25f, 0.75f}, 1, 2)), 1, 3, 8, 8)
                        .build(),
                Map.of("task", "classify", "names", "['red', 'blue']"),
                folder.resolve("colours.onnx"));
        sql.createTemporaryView(
                "frames", sql.fromValues(Row.of((Object) Scene.draw(1).jpeg())).as("picture"));
        String classes = "ROW<classes ARRAY<ROW<label STRING>>>";
        createModel(
                "picture BYTES",
                "detections ARRAY<ROW<label STRING, attributes ROW<colour " + classes + ", best " + classes + ">>>, "
                        + ERROR,
                DETECT
                        + """
                        , 'each.best.task' = 'classify', 'each.best.model' = '%s', 'each.best.max-crops' = '1',
                        'each.best.classify.labels' = 'no, yes', 'each.colour.task' = 'classify', 'each.colour.model' = '%s'"""
                                .formatted(colours, colours));

        List<Row> rows = CollectionUtil.iteratorToList(sql.executeSql(
                        """
                        SELECT detections[1].attributes.best.classes[1].label, detections[2].attributes.best IS NULL,
                          detections[2].attributes.colour.classes[1].label
                        FROM ML_PREDICT(TABLE frames, MODEL m, DESCRIPTOR(picture))""")
                .collect());

        assertThat(rows).containsExactly(Row.of("yes", true, "blue"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "picture STRING | 'task' = 'detect', 'model' = 'builtin:shapes' | INPUT (picture BYTES)",
                "picture BYTES | 'task' = 'audio', 'model' = 'builtin:shapes' | SQL runs the picture tasks",
                "picture BYTES | 'task' = 'detect', 'model' = 'nowhere.onnx' | nowhere.onnx: no such file",
                "picture BYTES | 'task' = 'detect', 'model' = 'builtin:shapes', 'detect.minscore' = '1' | WITH: unknown key 'detect.minscore'; did you mean 'detect.min-score'"
            })
    void mistakesAreRefusedAtPlanning(String input, String options, String message) {
        sql.executeSql("CREATE TABLE frames (" + input + ") WITH ('connector' = 'datagen')");
        createModel(input, ERROR, options);

        assertThat(refusal()).contains(message);
    }

    @Test
    void aSignedUrlIsInNoPlanJobGraphOrError() throws Exception {
        byte[] model = Model.class
                .getResourceAsStream("/io/millrace/engine/internal/demo/shapes.onnx")
                .readAllBytes();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/m.onnx", exchange -> {
            exchange.sendResponseHeaders(200, model.length);
            exchange.getResponseBody().write(model);
            exchange.close();
        });
        server.start();
        try {
            String url = "http://localhost:" + server.getAddress().getPort() + "/m.onnx";
            String options = "'task' = 'detect', 'model' = '" + url + "?signature=s3cret'";
            String query = "SELECT * FROM ML_PREDICT(TABLE frames, MODEL m, DESCRIPTOR(picture))";
            sql.executeSql("CREATE TABLE frames (picture BYTES) WITH ('connector' = 'datagen')");
            createModel("picture BYTES", ERROR, options);

            Object graph = sql.toDataStream(sql.sqlQuery(query))
                    .getExecutionEnvironment()
                    .getStreamGraph()
                    .getJobGraph();

            assertThat(new String(InstantiationUtil.serializeObject(graph), ISO_8859_1))
                    .contains(url)
                    .doesNotContain("s3cret");
            assertThat(sql.explainSql(query)).doesNotContain("s3cret");
            sql.executeSql("DROP MODEL m");
            createModel("picture BYTES", ERROR, options + ", 'detect.classes' = 'unicorn'");
            assertThat(ExceptionUtils.stringifyException(catchThrowable(() -> sql.executeSql(query))))
                    .contains("unicorn")
                    .doesNotContain("s3cret");
        } finally {
            server.stop(0);
        }
    }

    private void createModel(String input, String output, String options) {
        sql.executeSql("CREATE MODEL m INPUT (%s) OUTPUT (%s) WITH ('provider' = 'millrace', %s)"
                .formatted(input, output, options));
    }

    private String refusal() {
        return Assertions.assertThrows(
                        ValidationException.class,
                        () -> sql.explainSql("SELECT * FROM ML_PREDICT(TABLE frames, MODEL m, DESCRIPTOR(picture))"))
                .getMessage();
    }
}
