package io.millrace.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.image.Drawing;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.Pictures;
import io.millrace.jobs.testing.Records;
import io.millrace.jobs.testing.TestJob;
import io.millrace.local.KafkaAndFlink;
import io.millrace.local.LocalFlink;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.prometheus.PrometheusReporterFactory;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class MetricsIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink()
            .withFlink(LocalFlink.builder()
                    .configuration(Configuration.fromMap(Map.of(
                            "metrics.reporter.prometheus.factory.class",
                            PrometheusReporterFactory.class.getName(),
                            "metrics.reporter.prometheus.port",
                            "0"))));

    private static final String OURS = "flink_taskmanager_job_task_operator_millrace_";

    @Test
    void prometheusSeesAnsweredFailedAndSkippedRecords(@TempDir Path folder) throws Exception {
        TestJob job = TestJob.of(LOCAL, "tensor", Models.write(Models.scaling(2), folder.resolve("twice.onnx")));
        long secondMs = System.currentTimeMillis() / 1000 * 1000;
        // What is skipped is not even an array, so it would be a dead letter if it were decoded.
        byte[] junk = {1, 2, 3};
        send(job, "late", secondMs - Duration.ofHours(2).toMillis(), junk);
        for (int frame = 0; frame < 10; frame++) {
            send(job, "door", secondMs + 100L * frame, frame % 5 == 0 ? Records.row(frame) : junk);
        }
        send(job, "yard", secondMs, Records.row(7));
        send(job, "shed", secondMs, null);

        job.with("kafka.max-age=1h", "kafka.max-fps=2").start();

        assertThat(LOCAL.await(job.output(), 3))
                .extracting(result -> Records.scaled(result)[0])
                .containsExactlyInAnyOrder(0f, 10f, 14f);
        assertThat(LOCAL.await(job.deadLetters(), 1)).extracting(Records::key).containsExactly("shed");
        String scraped = scrape(job);
        assertThat(sum(scraped, "numRecords", "")).isEqualTo(4);
        assertThat(sum(scraped, "kind_numFailures", "kind=\"empty\"")).isOne();
        assertThat(sum(scraped, "reason_numSkipped", "reason=\"max-age\"")).isOne();
        assertThat(sum(scraped, "reason_numSkipped", "reason=\"max-fps\"")).isEqualTo(8);
        assertThat(sum(scraped, "numLoads", "")).isOne();
        assertThat(sum(scraped, "inferenceMicros_count", "")).isEqualTo(3);
    }

    @Test
    void prometheusSeesDetectionsEventsSilenceAndAllThatTheDashboardShows() throws Exception {
        TestJob plain = TestJob.of(LOCAL, "detect", "builtin:shapes");
        TestJob tracked = TestJob.of(LOCAL, "detect", "builtin:shapes")
                .with(
                        "kafka.events=" + LOCAL.newTopic("events"),
                        "lines.Tür=[[200,240],[200,0]]",
                        "track.idle-timeout=5s",
                        "kafka.max-age=1h");
        long startMs = System.currentTimeMillis() - 60_000;
        for (int frame = 0; frame < 10; frame++) {
            int left = 20 + 30 * frame;
            byte[] square = new Drawing(Pictures.of(
                            400, 240, (x, y) -> x >= left && x < left + 80 && y >= 80 && y < 160 ? 0xe02020 : 0x707880))
                    .toPng();
            send(plain, "door", startMs + 200L * frame, square);
            send(tracked, "door", startMs + 200L * frame, square);
        }

        plain.start();
        tracked.start();

        LOCAL.await(plain.output(), 10);
        assertThat(LOCAL.await(tracked.job().kafka().topics().events(), 2))
                .as("a crossing, and the end at the silence")
                .hasSize(2);
        assertThat(sum(scrape(plain), "label_numDetections", "label=\"square\""))
                .isEqualTo(10);
        String scraped = scrape(tracked);
        assertThat(sum(scraped, "label_numDetections", "")).isEqualTo(10);
        assertThat(sum(scraped, "name_event_numEvents", "name=\"Tür\"")).isOne();
        assertThat(sum(scraped, "name_event_numEvents", "event=\"in\"")).isOne();
        assertThat(sum(scraped, "silentCameras", "")).isOne();
        assertThat(sum(scraped, "activeCameras", "")).isZero();
        assertThat(sum(scraped, "lagMs", "")).isBetween(58_000.0, (double) (System.currentTimeMillis() - startMs));
        assertThat(scraped.lines())
                .filteredOn(line -> line.contains("_pendingRecords{"))
                .isNotEmpty()
                .allMatch(line -> line.endsWith(" 0.0"));
        assertThat(Pattern.compile("flink_\\w+")
                        .matcher(Files.readString(Path.of("../config/grafana-dashboard.json")))
                        .results()
                        .map(MatchResult::group))
                .isNotEmpty()
                .filteredOn(name -> !scraped.contains("\n" + name + "{"))
                .isEmpty();
    }

    /** One job's lines, each after a line break. */
    private static String scrape(TestJob job) throws IOException {
        try (InputStream page =
                LOCAL.flink().metricsAddress().orElseThrow().toURL().openStream()) {
            String name = "job_name=\"" + job.job().name() + "\"";
            return new String(page.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.contains(name))
                    .collect(Collectors.joining("\n", "\n", ""));
        }
    }

    private static void send(TestJob job, String key, long timestamp, byte[] value) {
        LOCAL.send(new ProducerRecord<>(job.input(), 0, timestamp, key.getBytes(UTF_8), value));
    }

    private static double sum(String scraped, String name, String label) {
        return scraped.lines()
                .filter(line -> line.startsWith(OURS + name + "{") && line.contains(label))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }
}
