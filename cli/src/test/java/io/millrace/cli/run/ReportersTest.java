package io.millrace.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class ReportersTest {
    @Test
    void warnsOfEachReporterThatWouldBeLeftOut() {
        assertThat(Reporters.warnings(Map.of(
                        "metrics.reporter.good.factory.class",
                                "org.apache.flink.metrics.prometheus.PrometheusReporterFactory",
                        "metrics.reporter.good.port", "9249",
                        "metrics.reporter.half.port", "9250",
                        "metrics.reporter.absent.factory.class", "com.example.Reporter")))
                .satisfiesExactlyInAnyOrder(
                        warning ->
                                assertThat(warning).startsWith("flink.metrics.reporter.half.factory.class is not set"),
                        warning ->
                                assertThat(warning).contains("absent.factory.class names a reporter that is not on"));
    }
}
