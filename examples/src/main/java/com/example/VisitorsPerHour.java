package com.example;

import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Counts the events of a job with a line named entrance, by camera and hour, in SQL alone. */
public final class VisitorsPerHour {
    private static final String SCRIPT =
            """
            CREATE TABLE events (
              `type` STRING, camera STRING, name STRING, direction STRING, `timestamp` BIGINT
            ) WITH (
              'connector' = 'kafka', 'topic' = '$events', 'properties.bootstrap.servers' = '$servers',
              'properties.isolation.level' = 'read_committed', 'scan.startup.mode' = 'earliest-offset', 'format' = 'json');

            SELECT camera, DATE_FORMAT(TO_TIMESTAMP_LTZ(`timestamp`, 3), 'yyyy-MM-dd HH:00') AS `hour`, COUNT(*) AS visitors
            FROM events
            WHERE `type` = 'line' AND name = 'entrance' AND direction = 'in'
            GROUP BY camera, DATE_FORMAT(TO_TIMESTAMP_LTZ(`timestamp`, 3), 'yyyy-MM-dd HH:00');
            """;

    private VisitorsPerHour() {}

    /** Takes the brokers and the topic of events. */
    public static void main(String[] args) {
        start(StreamTableEnvironment.create(StreamExecutionEnvironment.getExecutionEnvironment()), args[0], args[1])
                .print();
    }

    static TableResult start(TableEnvironment sql, String servers, String events) {
        String[] statements = SCRIPT.split(";\n", -1);
        sql.executeSql(statements[0]
                .replace("$servers", servers.replace("'", "''"))
                .replace("$events", events.replace("'", "''")));
        return sql.executeSql(statements[1]);
    }
}
