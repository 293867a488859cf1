package com.example;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** The number of boxes for each camera, label and minute of event time, in SQL alone. */
public final class SqlWindowJob {
    private static final String SCRIPT =
            """
            CREATE TABLE frames (
              camera STRING,
              picture BYTES,
              taken TIMESTAMP_LTZ(3) METADATA FROM 'timestamp',
              WATERMARK FOR taken AS taken - INTERVAL '5' SECOND
            ) WITH (
              'connector' = 'kafka', 'topic' = '$input', 'properties.bootstrap.servers' = '$servers',
              'scan.startup.mode' = 'earliest-offset', 'scan.watermark.idle-timeout' = '10s',
              'key.format' = 'raw', 'key.fields' = 'camera',
              'value.format' = 'raw', 'value.fields-include' = 'EXCEPT_KEY');

            CREATE MODEL detector
            INPUT (picture BYTES)
            OUTPUT (detections ARRAY<ROW<label STRING, score DOUBLE>>, `error` ROW<kind STRING, message STRING>)
            WITH ('provider' = 'millrace', 'task' = 'detect', 'model' = '$model', 'detect.min-score' = '0.4');

            CREATE TEMPORARY VIEW sightings AS
            SELECT camera, taken, label, score
            FROM ML_PREDICT(TABLE frames, MODEL detector, DESCRIPTOR(picture))
            CROSS JOIN UNNEST(detections) AS found (label, score);

            CREATE TABLE counts (window_start TIMESTAMP(3), camera STRING, label STRING, boxes BIGINT) WITH (
              'connector' = 'kafka', 'topic' = '$output', 'properties.bootstrap.servers' = '$servers',
              'format' = 'json');

            INSERT INTO counts
            SELECT window_start, camera, label, COUNT(*)
            FROM TUMBLE(TABLE sightings, DESCRIPTOR(taken), INTERVAL '1' MINUTE)
            GROUP BY window_start, window_end, camera, label;
            """;

    private SqlWindowJob() {}

    /** Takes the brokers, the input topic, the output topic and the model. */
    public static void main(String[] args) {
        start(
                StreamTableEnvironment.create(StreamExecutionEnvironment.getExecutionEnvironment()),
                args[0],
                args[1],
                args[2],
                args[3]);
    }

    static void start(TableEnvironment sql, String servers, String input, String output, String model) {
        Map<String, String> values = Map.of("$servers", servers, "$input", input, "$output", output, "$model", model);
        for (String statement : SCRIPT.split(";\n")) {
            sql.executeSql(Pattern.compile("\\$\\w+")
                    .matcher(statement)
                    .replaceAll(name -> Matcher.quoteReplacement(
                            requireNonNull(values.get(name.group())).replace("'", "''"))));
        }
    }
}
