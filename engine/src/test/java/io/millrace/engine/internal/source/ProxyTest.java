package io.millrace.engine.internal.source;

import static io.millrace.engine.internal.source.FileServer.reply;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.internal.source.FileServer.Seen;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProxyTest extends DownloadFixture {
    /** From {@code printf 'me:s3cret' | base64}. */
    private static final String LOGIN = "Basic bWU6czNjcmV0";

    private static final HeldCertificate CERTIFICATE =
            new HeldCertificate.Builder().addSubjectAlternativeName("localhost").build();
    private static final HandshakeCertificates TLS = new HandshakeCertificates.Builder()
            .heldCertificate(CERTIFICATE)
            .addTrustedCertificate(CERTIFICATE.certificate())
            .build();

    private final SSLSocketFactory javasOwn = HttpsURLConnection.getDefaultSSLSocketFactory();
    private final FileServer secure = new FileServer(TLS.sslContext());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<String> tunnels = new CopyOnWriteArrayList<>();
    private ServerSocket proxy;

    @BeforeEach
    void start() throws IOException {
        HttpsURLConnection.setDefaultSSLSocketFactory(TLS.sslSocketFactory());
        secure.files.put("/m.onnx", onnx(2));
        proxy = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        variables.put("HTTPS_PROXY", "http://me:s3cret@localhost:" + proxy.getLocalPort());
        threads.execute(this::serveTunnels);
    }

    @AfterEach
    void stop() throws IOException {
        HttpsURLConnection.setDefaultSSLSocketFactory(javasOwn);
        proxy.close();
        secure.close();
        threads.shutdown();
    }

    @Test
    void httpsGoesThroughTheProxyWhoseLoginTheServerNeverSees() throws IOException {
        assertThat(read(secure.url("/m.onnx")).id()).isEqualTo(idOf(onnx(2)));
        assertThat(tunnels)
                .hasSameSizeAs(secure.requests)
                .containsOnly("CONNECT localhost:" + secure.port() + " HTTP/1.1");
        assertThat(secure.requests).extracting(Seen::proxyAuthorization).containsOnlyNulls();
    }

    @ParameterizedTest
    @ValueSource(strings = {"http://me:wr0ng@localhost:PORT", "socks5://me:wr0ng@localhost:PORT"})
    void aProxyThatCannotBeUsedIsAnErrorWithoutItsPassword(String setting) {
        variables.put("HTTPS_PROXY", setting.replace("PORT", "" + proxy.getLocalPort()));

        assertThatThrownBy(() -> read(secure.url("/m.onnx")))
                .hasMessageMatching("(?i).*proxy.*")
                .hasMessageNotContaining("wr0ng");
        assertThat(secure.requests).isEmpty();
    }

    /** 127.1 is loopback too, but in a spelling that is not exempt from the proxy. */
    @Test
    void aRedirectOfPlainHttpDoesNotTakeTheProxysLoginToAServer() throws IOException {
        variables.put("http_proxy", "me:s3cret@localhost:" + server.port());
        other.files.put("/m.onnx", onnx(2));
        server.rule =
                e -> reply(e, 302, "", "Location", other.url(e.getRequestURI().getPath()));

        read("http://127.1:" + server.port() + "/m.onnx#sha256=" + sha256(onnx(2)));

        assertThat(server.requests).extracting(Seen::proxyAuthorization).containsOnly(LOGIN);
        assertThat(other.requests).extracting(Seen::proxyAuthorization).containsOnlyNulls();
    }

    @Test
    void aRedirectAwayFromHttpsIsNotFollowed() {
        secure.rule = e -> reply(e, 302, "", "Location", server.url("/m.onnx"));

        assertThatThrownBy(() -> read(secure.url("/m.onnx"))).hasMessageContaining("away from https");
        assertThat(server.requests).isEmpty();
    }

    @Test
    void aCertificateThatJavaDoesNotTrustIsRefused() {
        HttpsURLConnection.setDefaultSSLSocketFactory(javasOwn);

        assertThatThrownBy(() -> read(secure.url("/m.onnx"))).hasMessageContaining("SSLHandshakeException");
    }

    /** Choosing a proxy makes no connection. */
    @ParameterizedTest
    @CsvSource({
        "https://a.models.invalid, '', true",
        "http://a.models.invalid, '', true",
        "http://localhost, '', false",
        "https://a.models.invalid, *, false",
        "https://a.models.invalid, 'x, MODELS.invalid', false",
        "https://a.models.invalid, .models.invalid, false",
        "https://a.models.invalid, dels.invalid, true",
        "https://a.models.invalid, models.invalid:443, false",
        "https://a.models.invalid, models.invalid:8443, true",
        "https://127.1.2.3, 127.1.0.0/16, false",
        "https://127.2.2.3, 127.1.0.0/16, true",
        "https://[::1], ::1, false"
    })
    void noProxyExemptsHosts(URI url, String exempt, boolean proxied) {
        Proxies proxies = new Proxies(new Environment(
                Map.of("https_proxy", "localhost:3128", "HTTP_PROXY", "localhost:3128", "NO_PROXY", exempt)));

        assertThat(proxies.select(url).get(0).type()).isEqualTo(proxied ? Proxy.Type.HTTP : Proxy.Type.DIRECT);
    }

    /** A proxy that needs a login, and connects only to this test's server. */
    private void serveTunnels() {
        while (!proxy.isClosed()) {
            try {
                Socket client = proxy.accept();
                List<String> request = new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1))
                        .lines()
                        .takeWhile(line -> !line.isEmpty())
                        .toList();
                boolean allowed = request.contains("Proxy-Authorization: " + LOGIN);
                String answer = "HTTP/1.1 " + (allowed ? "200 OK" : "407 Login") + "\r\nContent-Length: 0\r\n\r\n";
                tunnels.add(request.get(0));
                client.getOutputStream().write(answer.getBytes(ISO_8859_1));
                Socket target = new Socket(InetAddress.getLoopbackAddress(), secure.port());
                threads.execute(() -> copy(client, target));
                threads.execute(() -> copy(target, client));
            } catch (IOException e) {
                // The test has ended.
            }
        }
    }

    private static void copy(Socket from, Socket to) {
        try (from;
                to) {
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException e) {
            // The other direction has closed both.
        }
    }
}
