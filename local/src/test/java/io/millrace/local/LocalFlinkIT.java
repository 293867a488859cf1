package io.millrace.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LocalFlinkIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @Test
    void theRestApiCanBeReadAndChangesNothing() throws Exception {
        StreamExecutionEnvironment env = LOCAL.environment();
        env.fromSequence(0, Long.MAX_VALUE).sinkTo(new DiscardingSink<>());
        JobClient client = env.executeAsync();
        String job = "/jobs/" + client.getJobID();

        for (String request : new String[] {
            "POST /jobs",
            "POST /v1/jobs",
            "POST /jars/upload",
            "POST " + job + "/stop",
            "POST " + job + "/savepoints",
            "PUT " + job + "/resource-requirements",
            "PATCH " + job,
            "DELETE /cluster",
            "GET " + job + "/yarn-cancel",
            "GET /v1" + job + "/yarn-stop/",
            "GET " + job + "/%2579arn-cancel"
        }) {
            HttpResponse<String> response = send(LOCAL.flink(), request);
            assertThat(response.statusCode()).as(request).isEqualTo(403);
            assertThat(response.body()).contains("read-only");
        }

        assertThat(send(LOCAL.flink(), "GET " + job).body()).contains("\"end-time\":-1");
        assertThat(send(LOCAL.flink(), "GET /").body()).contains("<html");
    }

    @Test
    void anOptionOpensIt() throws Exception {
        try (LocalFlink open = LocalFlink.builder()
                .configuration(Configuration.fromMap(Map.of("millrace.rest.read-only", "false")))
                .start()) {
            // Until the cluster has a leader, it answers 503 to anything.
            open.miniCluster().listJobs().get();

            assertThat(send(open, "POST /jobs").statusCode()).isEqualTo(400);
        }
    }

    @Test
    void refusesAPrometheusPortThatIsInUse() throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            LocalFlink.Builder flink = LocalFlink.builder()
                    .configuration(Configuration.fromMap(Map.of(
                            "metrics.reporter.p.factory.class",
                            "org.apache.flink.metrics.prometheus.PrometheusReporterFactory",
                            "metrics.reporter.p.port",
                            String.valueOf(taken.getLocalPort()))));

            assertThatThrownBy(flink::start)
                    .isInstanceOf(StartupException.class)
                    .hasMessageContaining("port " + taken.getLocalPort() + " on 127.0.0.1 is in use");
        }
    }

    private HttpResponse<String> send(LocalFlink flink, String request) throws Exception {
        String[] words = request.split(" ");
        return http.send(
                HttpRequest.newBuilder(URI.create(flink.webAddress() + words[1]))
                        .method(words[0], HttpRequest.BodyPublishers.ofString(words[0].equals("GET") ? "" : "{}"))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
