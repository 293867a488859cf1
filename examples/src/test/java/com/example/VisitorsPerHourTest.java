package com.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.local.KafkaAndFlink;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class VisitorsPerHourTest {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    @Test
    void countsThoseWhoCameInDuringEachHour() throws Exception {
        String events = LOCAL.newTopic("events", 1, Map.of());
        for (String crossing : new String[] {"09:10 in", "09:20 out", "10:01 in", "09:59 in"}) {
            String event =
                    "{\"type\":\"line\",\"camera\":\"door\",\"name\":\"entrance\",\"direction\":\"%s\",\"timestamp\":%d}";
            Instant time = Instant.parse("2026-12-01T" + crossing.substring(0, 5) + ":00Z");
            LOCAL.send(
                    events,
                    "door",
                    event.formatted(crossing.substring(6), time.toEpochMilli()).getBytes(UTF_8));
        }
        StreamTableEnvironment sql = StreamTableEnvironment.create(LOCAL.environment());
        sql.getConfig().setLocalTimeZone(ZoneOffset.UTC);

        try (var rows =
                VisitorsPerHour.start(sql, LOCAL.bootstrapServers(), events).collect()) {
            assertThat(Stream.generate(rows::next).limit(4).map(String::valueOf))
                    .containsExactlyInAnyOrder(
                            "+I[door, 2026-12-01 09:00, 1]",
                            "+I[door, 2026-12-01 10:00, 1]",
                            "-U[door, 2026-12-01 09:00, 1]",
                            "+U[door, 2026-12-01 09:00, 2]");
        }
    }
}
