package com.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Model;
import io.millrace.local.KafkaAndFlink;
import io.millrace.local.internal.ProcessCluster;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.FileUtils;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The shaded jar, submitted with Flink's own client to a JobManager and a TaskManager in processes of their own. */
class FlinkRunIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    @Test
    void runsWithAModelThatOnlyTheClientSaw(@TempDir Path folder) throws Exception {
        String frames = LOCAL.newTopic("frames", 1, Map.of());
        String counts = LOCAL.newTopic("counts");
        Path clientOnly = folder.resolve("client");
        Path model = clientOnly.resolve("model.millrace");
        Model.read("builtin:shapes").save(model);

        try (ProcessCluster cluster =
                new ProcessCluster(folder, Map.of(), List.of(), Map.of("MILLRACE_CACHE", clientOnly.toString()))) {
            cluster.startJobManager();
            ProcessCluster.Run submitted = cluster.flink(
                    "run",
                    "--detached",
                    "--class",
                    PeoplePerMinute.class.getName(),
                    Path.of("target/examples.jar").toAbsolutePath().toString(),
                    LOCAL.bootstrapServers(),
                    frames,
                    counts,
                    model.toString(),
                    "circle");
            assertThat(submitted.exitCode()).as(submitted.output()).isZero();
            FileUtils.deleteDirectory(clientOnly.toFile());
            cluster.startTaskManager();

            long nowMs = Instant.now().toEpochMilli();
            long takenMs = nowMs - 120_000;
            for (byte[] picture : Pictures.walk(true)) {
                LOCAL.send(new ProducerRecord<>(frames, null, takenMs, "door".getBytes(UTF_8), picture));
                takenMs += 200;
            }
            LOCAL.send(new ProducerRecord<>(frames, null, nowMs, "door".getBytes(UTF_8), Pictures.circles(0)));

            assertThat(LOCAL.await(counts, 1).get(0).value()).asString().matches("door \\S+ 1");
        }
    }
}
