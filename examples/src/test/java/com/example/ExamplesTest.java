package com.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.task.pose.Faces;
import io.millrace.engine.task.pose.HeadPoseTask;
import io.millrace.jobs.KafkaInput;
import io.millrace.jobs.KafkaJob;
import io.millrace.jobs.KafkaOutput;
import io.millrace.local.KafkaAndFlink;
import io.millrace.operators.Inference;
import java.awt.Color;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ExamplesTest {
    private final Instant start = Instant.now().minusSeconds(600).truncatedTo(ChronoUnit.MINUTES);

    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    @Test
    void classifiesFromKafkaToKafka() throws Exception {
        String frames = LOCAL.newTopic("frames");
        String labels = LOCAL.newTopic("labels");
        StreamExecutionEnvironment env = LOCAL.environment();
        KafkaJob kafka = KafkaJob.builder("colours")
                .bootstrapServers(LOCAL.bootstrapServers())
                .input(frames)
                .output(labels)
                .build();
        kafka.write(Inference.of("src/test/resources/colours.onnx", new BestClassTask())
                .applyTo(kafka.read(env), KafkaInput::value)
                .map(KafkaOutput::of));
        env.executeAsync();

        LOCAL.send(frames, "door", Pictures.plain(Color.GREEN));

        assertThat(LOCAL.await(labels, 1).get(0).value()).asString().contains("\"label\":\"green\"");
    }

    @Test
    void countsThoseWhoComeInDuringEachMinute() throws Exception {
        String frames = LOCAL.newTopic("frames", 1, Map.of());
        String counts = LOCAL.newTopic("counts");
        walk(frames, "door", 5, true);
        walk(frames, "yard", 15, true);
        walk(frames, "door", 25, false);
        send(frames, "door", 33, new byte[] {1, 2, 3});
        walk(frames, "door", 35, true);
        walk(frames, "door", 70, true);
        send(frames, "door", 130, Pictures.circles(1));
        StreamExecutionEnvironment env = environment();
        KafkaJob kafka = Cameras.kafka("count", LOCAL.bootstrapServers(), frames, counts);
        kafka.write(PeoplePerMinute.count(kafka.read(env, Cameras.WATERMARKS), "builtin:shapes", "circle"));
        env.executeAsync();

        assertThat(lines(counts, 3))
                .containsExactlyInAnyOrder(
                        "door " + start + " 2", "yard " + start + " 1", "door " + start.plusSeconds(60) + " 1");
        assertThat(LOCAL.await(frames + ".dead", 1).get(0).value()).containsExactly(1, 2, 3);
    }

    @Test
    void alertsOnceForEachLookAwayOfTwoSeconds() throws Exception {
        String frames = LOCAL.newTopic("frames", 1, Map.of());
        String alerts = LOCAL.newTopic("alerts", 1, Map.of());
        // One frame a second. The test model takes grey for straight ahead, and white for 90 degrees.
        String glances = "..ww.wwwww..www";
        for (int second = 0; second < glances.length(); second++) {
            send(frames, "cab", second, Pictures.plain(glances.charAt(second) == 'w' ? Color.WHITE : Color.GRAY));
        }
        StreamExecutionEnvironment env = environment();
        Inference<Faces> pose = Inference.of(
                "src/test/resources/brightness-as-yaw.onnx",
                HeadPoseTask.builder().family("fsanet").build());
        KafkaJob kafka = Cameras.kafka("alert", LOCAL.bootstrapServers(), frames, alerts);
        kafka.write(LookingAway.alerts(kafka.read(env), pose));
        env.executeAsync();

        assertThat(lines(alerts, 2))
                .containsExactly(
                        "cab has looked away since " + start.plusSeconds(5),
                        "cab has looked away since " + start.plusSeconds(12));
    }

    @Test
    void sqlGivesARowForEachObject() {
        String frames = LOCAL.newTopic("frames");
        String sightings = LOCAL.newTopic("sightings");
        send(frames, "door", 0, Pictures.circles(2));

        SqlJob.start(
                StreamTableEnvironment.create(environment()),
                LOCAL.bootstrapServers(),
                frames,
                sightings,
                "builtin:shapes");

        assertThat(lines(sightings, 2))
                .hasSize(2)
                .allMatch(row -> row.startsWith("{\"camera\":\"door\",\"label\":\"circle\",\"score\":"));
    }

    private static StreamExecutionEnvironment environment() {
        StreamExecutionEnvironment env = LOCAL.environment();
        env.configure(Configuration.fromMap(Map.of("pipeline.generic-types", "false")));
        return env;
    }

    private void walk(String topic, String camera, int firstSecond, boolean rightward) {
        int second = firstSecond;
        for (byte[] picture : Pictures.walk(rightward)) {
            send(topic, camera, second++, picture);
        }
    }

    private void send(String topic, String camera, int second, byte[] picture) {
        LOCAL.send(new ProducerRecord<>(
                topic, null, start.plusSeconds(second).toEpochMilli(), camera.getBytes(UTF_8), picture));
    }

    private static List<String> lines(String topic, int count) {
        return LOCAL.await(topic, count).stream()
                .map(record -> new String(record.value(), UTF_8))
                .toList();
    }
}
