package io.millrace.cli.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.Socket;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class PageServerTest {
    private static PageServer server;

    @BeforeAll
    static void start() throws IOException {
        server = new PageServer(0, new Viewers());
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @ParameterizedTest
    @CsvSource({
        "GET /, localhost:8800, 200",
        "GET /app.js, 127.0.0.1, 200",
        "HEAD /style.css, [::1]:1234, 200",
        "GET /, cameras.example, 403",
        "GET /, localhost.example, 403",
        "GET /live, 127.0.0.1.example:8800, 403",
        "POST /, localhost, 405",
        "DELETE /live, localhost, 405",
        "GET /missing.js, localhost, 404",
        "GET /../Watch.class, localhost, 404",
        "GET /%2e%2e/page/app.js, localhost, 404",
        "GET /log4j2.properties, localhost, 404",
        "GET /live?width=0, localhost, 400"
    })
    void servesOnlyItsOwnFilesToALoopbackName(String request, String host, int status) throws IOException {
        assertThat(send(request, "Host: " + host))
                .startsWith("HTTP/1.1 " + status)
                .containsIgnoringCase("Content-Security-Policy: default-src 'self'");
    }

    @Test
    void refusesTheStreamToAnotherSitesPage() throws IOException {
        assertThat(send("GET /live", "Host: localhost\r\nSec-Fetch-Site: cross-site"))
                .startsWith("HTTP/1.1 403");
    }

    @Test
    void refusesAPortThatIsInUse() {
        assertThatThrownBy(() -> new PageServer(server.address().getPort(), new Viewers()))
                .hasMessageContaining("give another with --port");
    }

    private static String send(String request, String headers) throws IOException {
        try (Socket socket =
                new Socket(server.address().getHost(), server.address().getPort())) {
            socket.getOutputStream()
                    .write((request + " HTTP/1.1\r\n" + headers + "\r\nConnection: close\r\n\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
