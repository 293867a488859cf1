package io.millrace.engine.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.store.ModelCompiler;
import io.millrace.engine.internal.support.Sha256;
import io.millrace.engine.testing.Models;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A hub on loopback, which redirects to a second server for the file itself. */
class DownloadsTest {
    @TempDir
    Path folder;

    private final List<String> storeRequests = new CopyOnWriteArrayList<>();
    private final AtomicInteger cutsLeft = new AtomicInteger();
    private HttpServer hub;
    private HttpServer store;
    private volatile byte[] served;
    private volatile String announcedSha256;

    @BeforeEach
    void start() throws IOException {
        publish(2);
        store = serve(this::sendFile);
        hub = serve(exchange -> {
            boolean allowed =
                    "Bearer secret".equals(exchange.getRequestHeaders().getFirst("Authorization"));
            String path = exchange.getRequestURI().getRawPath();
            if (allowed && path.equals("/acme/models/resolve/refs%2Fpr%2F1/in%20here/m.onnx")) {
                exchange.getResponseHeaders().add("X-Linked-Etag", '"' + announcedSha256 + '"');
                exchange.getResponseHeaders().add("Location", url(store) + "/blob.onnx");
                exchange.sendResponseHeaders(302, -1);
            } else if (allowed && path.equals("/api/models/acme/models/tree/refs%2Fpr%2F1/in%20here")) {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write("[{\"path\": \"in here/m.onnx\"}]".getBytes(UTF_8));
            } else {
                exchange.sendResponseHeaders(allowed ? 404 : 401, -1);
            }
        });
    }

    @AfterEach
    void stop() {
        hub.stop(0);
        store.stop(0);
    }

    @Test
    void theTokenGoesToTheHubAlone() throws IOException {
        assertThat(fromHub("/m.onnx", "secret")).isEqualTo("sha256:" + announcedSha256);
        assertThat(storeRequests).containsExactly("range null, token null");
    }

    @Test
    void findsTheModelInAFolderOnTheHub() throws IOException {
        assertThat(fromHub("", "secret")).isEqualTo("sha256:" + announcedSha256);
    }

    @Test
    void aRefusalMentionsTheToken() {
        assertThatThrownBy(() -> fromHub("/m.onnx", "")).hasMessageContaining("needs HF_TOKEN");
    }

    @Test
    void anInterruptedDownloadIsResumed() throws IOException {
        cutsLeft.set(3);
        assertThatThrownBy(() -> fromHub("/m.onnx", "secret")).hasMessageContaining("cannot download");

        assertThat(fromHub("/m.onnx", "secret")).isEqualTo("sha256:" + announcedSha256);
        assertThat(storeRequests).last().isEqualTo("range bytes=30-, token null");
    }

    @Test
    void aPartOfAFileThatHasSinceChangedIsDropped() throws IOException {
        cutsLeft.set(3);
        assertThatThrownBy(() -> fromHub("/m.onnx", "secret")).isInstanceOf(ModelException.class);
        publish(3);

        assertThat(fromHub("/m.onnx", "secret")).isEqualTo("sha256:" + announcedSha256);
    }

    @Test
    void refusesAFileWhoseHashIsNotTheAnnouncedOrPinnedOne() {
        assertThatThrownBy(() -> read(url(store) + "/blob.onnx#sha256=" + "1".repeat(64), ""))
                .hasMessageContaining("discarded");
        announcedSha256 = "0".repeat(64);
        assertThatThrownBy(() -> fromHub("/m.onnx", "secret")).hasMessageContaining("discarded");
    }

    @Test
    void followsAChangeAndThenServesFromTheCacheWithNoServer() throws IOException {
        fromHub("/m.onnx", "secret");
        publish(3);
        assertThat(fromHub("/m.onnx", "secret")).isEqualTo("sha256:" + announcedSha256);
        hub.stop(0);

        assertThat(fromHub("/m.onnx", "secret")).isEqualTo("sha256:" + announcedSha256);
    }

    @Test
    void aRefusalKeepsTheCachedCopy() throws IOException {
        fromHub("/m.onnx", "secret");

        assertThat(fromHub("/m.onnx", "")).isEqualTo("sha256:" + announcedSha256);
    }

    @Test
    void aUrlsSecretsStayOutOfMessages() {
        assertThatThrownBy(() -> Model.read("s3://me:password@bucket/m.onnx?signature=abc"))
                .hasMessageStartingWith("s3://bucket/m.onnx: ");
        assertThatThrownBy(() -> Model.read("s3://me:pa/ss?wo#rd@bucket/m.onnx"))
                .hasMessageStartingWith("s3://bucket/m.onnx: ");
        assertThatThrownBy(() -> Model.read("s3://host:9000/m.onnx?user=me@there"))
                .hasMessageStartingWith("s3://host:9000/m.onnx: ");
        assertThatThrownBy(() -> Model.read("bucket/m.onnx?signature=abc")).hasMessageNotContaining("abc");
    }

    @Test
    void manyAtOnceAllGetTheWholeFile() {
        assertThat(IntStream.range(0, 4)
                        .mapToObj(i -> CompletableFuture.supplyAsync(() -> {
                            try {
                                return fromHub("/m.onnx", "secret");
                            } catch (IOException e) {
                                throw new UncheckedIOException(e);
                            }
                        }))
                        .toList())
                .extracting(CompletableFuture::join)
                .containsOnly("sha256:" + announcedSha256);
    }

    private String fromHub(String file, String token) throws IOException {
        return read("hf://acme/models/in here" + file + "@refs/pr/1", token);
    }

    private String read(String name, String token) throws IOException {
        Map<String, String> environment = Map.of("HF_ENDPOINT", url(hub) + "/", "HF_TOKEN", token);
        return ModelCompiler.compile(
                        RemoteFolder.locate(name, environment, new Downloads(folder.resolve("cache"))), Limits.DEFAULT)
                .id();
    }

    private void publish(float factor) throws IOException {
        Path file = Models.write(Models.scaling(factor), folder.resolve("m.onnx"));
        served = Files.readAllBytes(file);
        announcedSha256 = Sha256.of(file);
    }

    private void sendFile(HttpExchange exchange) throws IOException {
        var asked = exchange.getRequestHeaders();
        storeRequests.add("range " + asked.getFirst("Range") + ", token " + asked.getFirst("Authorization"));
        String etag = "\"" + Arrays.hashCode(served) + "\"";
        int from = etag.equals(asked.getFirst("If-Range"))
                ? Integer.parseInt(asked.getFirst("Range").replaceAll("\\D", ""))
                : 0;
        exchange.getResponseHeaders().add("ETag", etag);
        exchange.sendResponseHeaders(from == 0 ? 200 : 206, (long) served.length - from);
        exchange.getResponseBody().write(served, from, cutsLeft.getAndDecrement() > 0 ? 10 : served.length - from);
        exchange.getResponseBody().flush();
    }

    private static HttpServer serve(HttpHandler handler) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                handler.handle(exchange);
            }
        });
        server.start();
        return server;
    }

    private static String url(HttpServer server) {
        return "http://localhost:" + server.getAddress().getPort();
    }
}
