package com.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.local.KafkaAndFlink;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SqlWindowJobTest {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    private final Instant start = Instant.now().minusSeconds(600).truncatedTo(ChronoUnit.MINUTES);

    @Test
    void countsTheBoxesOfEachMinuteThatHasEnded() {
        String frames = LOCAL.newTopic("frames", 1, Map.of());
        String counts = LOCAL.newTopic("counts", 1, Map.of());
        send(frames, 5, 1);
        send(frames, 50, 3);
        send(frames, 70, 2);
        send(frames, 130, 1);

        SqlWindowJob.start(
                StreamTableEnvironment.create(LOCAL.environment().setParallelism(1)),
                LOCAL.bootstrapServers(),
                frames,
                counts,
                "builtin:shapes");

        assertThat(LOCAL.await(counts, 2))
                .extracting(record -> new String(record.value(), UTF_8).replaceFirst(".*?,", ""))
                .containsExactly(
                        "\"camera\":\"door\",\"label\":\"circle\",\"boxes\":4}",
                        "\"camera\":\"door\",\"label\":\"circle\",\"boxes\":2}");
    }

    private void send(String topic, int second, int circles) {
        long timestamp = start.plusSeconds(second).toEpochMilli();
        LOCAL.send(new ProducerRecord<>(topic, null, timestamp, "door".getBytes(UTF_8), Pictures.circles(circles)));
    }
}
