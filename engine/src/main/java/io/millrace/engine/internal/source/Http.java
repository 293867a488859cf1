package io.millrace.engine.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import okhttp3.Credentials;
import okhttp3.HttpUrl;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.Response;
import okhttp3.Route;
import org.jspecify.annotations.Nullable;

/**
 * GET requests, with retries. OkHttp follows redirects, and drops {@code Authorization} at one to another host, port or
 * scheme. It is used because the JDK's clients cannot log in to a proxy for HTTPS, and Apache's logs URLs and headers.
 */
final class Http {
    private static final int MAX_RETRIES = 4;
    private static final Duration MAX_RETRY_AFTER = Duration.ofMinutes(1);
    private static final String PROXY_LOGIN = "Proxy-Authorization";

    /** Makes each attempt's request. */
    interface Requests {
        Request.Builder next() throws IOException;
    }

    /** Reads a response. Any {@link IOException} but a {@link RefusedException} is a reason to try again. */
    interface Handler<T> {
        T handle(Response response) throws IOException;
    }

    private final Proxies proxies;
    private final Duration firstPause;
    private @Nullable OkHttpClient client;

    /** The pause before a retry starts at {@code firstPause}, and doubles. */
    Http(Environment environment, Duration firstPause) {
        this.proxies = new Proxies(environment);
        this.firstPause = firstPause;
    }

    /**
     * Tries again after a 429, a 5xx or a broken connection. A server that cannot be reached fails at once.
     *
     * @param progress the bytes that have been kept so far; an attempt that adds to them is not counted
     */
    <T> T get(Requests requests, LongSupplier progress, Handler<T> handler) throws IOException {
        long bestBytes = progress.getAsLong();
        for (int retries = 0; ; retries++) {
            IOException failure;
            Duration asked = Duration.ZERO;
            boolean answered = false;
            try (Response response = client().newCall(requests.next().build()).execute()) {
                answered = true;
                if (response.code() != 408 && response.code() != 429 && response.code() < 500) {
                    return handler.handle(response);
                }
                asked = retryAfter(response);
                failure = new IOException("the server answered with status " + response.code()
                        + (asked.isZero() ? "" : ", and asks to wait for " + asked.toSeconds() + " s"));
            } catch (IOException e) {
                if (e instanceof RefusedException || !(answered || isHangUp(e))) {
                    throw e;
                }
                failure = e;
            }
            if (progress.getAsLong() > bestBytes) {
                bestBytes = progress.getAsLong();
                retries = 0;
            }
            if (retries == MAX_RETRIES || asked.compareTo(MAX_RETRY_AFTER) > 0) {
                throw failure;
            }
            long pauseMs = firstPause.toMillis() << retries;
            sleep(Math.max(
                    asked.toMillis(), pauseMs + ThreadLocalRandom.current().nextLong(pauseMs / 4 + 1)));
        }
    }

    /** No connection is kept, since a pool's threads would hold on to a Flink job's class loader. */
    static Request.Builder request(HttpUrl url, String authorization) {
        Request.Builder request = new Request.Builder()
                .url(url)
                .header("User-Agent", "millrace")
                .header("Accept", "*/*")
                .header("Connection", "close");
        return authorization.isEmpty() ? request : request.header("Authorization", authorization);
    }

    /** The URL's user name and password as a header's value; empty if it has none. */
    static String basicLogin(HttpUrl url) {
        return url.username().isEmpty() && url.password().isEmpty()
                ? ""
                : Credentials.basic(url.username(), url.password(), UTF_8);
    }

    static HttpUrl.Builder withoutLogin(HttpUrl url) {
        return url.newBuilder().username("").password("");
    }

    static boolean isAbsent(Response response) {
        return response.code() == 404 || response.code() == 410;
    }

    static void requireSuccess(Response response) throws RefusedException {
        if (!response.isSuccessful()) {
            throw new RefusedException(
                    response.code() == 407 ? "the proxy needs a login" : "status " + response.code());
        }
    }

    /** The header in the earliest response that has it, of those along the redirects; or empty. */
    static String firstHeader(Response response, String name) {
        Response prior = response.priorResponse();
        String earlier = prior == null ? "" : firstHeader(prior, name);
        return earlier.isEmpty() ? requireNonNullElse(response.header(name), "") : earlier;
    }

    private OkHttpClient client() throws IOException {
        if (client == null) {
            client = new OkHttpClient.Builder()
                    .protocols(List.of(Protocol.HTTP_1_1))
                    .connectTimeout(Duration.ofSeconds(10))
                    .readTimeout(Duration.ofMinutes(1))
                    // Java's default also has the client certificate of javax.net.ssl.keyStore.
                    .sslSocketFactory(HttpsURLConnection.getDefaultSSLSocketFactory(), defaultTrust())
                    .proxySelector(proxies)
                    .proxyAuthenticator(this::logInToTunnel)
                    .addNetworkInterceptor(this::sendOneHop)
                    .build();
        }
        return client;
    }

    private @Nullable Request logInToTunnel(@Nullable Route route, Response challenge) {
        Request connect = challenge.request();
        String login = proxies.login(connect.url());
        return connect.method().equals("CONNECT") && !login.isEmpty() && connect.header(PROXY_LOGIN) == null
                ? connect.newBuilder().header(PROXY_LOGIN, login).build()
                : null;
    }

    /** A proxy's login for plain HTTP is added here, for one hop, so that a redirect cannot take it to a server. */
    private Response sendOneHop(Interceptor.Chain chain) throws IOException {
        Request request = chain.request();
        String login = request.isHttps() ? "" : proxies.login(request.url());
        Response response = chain.proceed(
                login.isEmpty()
                        ? request
                        : request.newBuilder().header(PROXY_LOGIN, login).build());
        HttpUrl target = request.url().resolve(requireNonNullElse(response.header("Location"), ""));
        if (response.isRedirect() && request.isHttps() && target != null && !target.isHttps()) {
            response.close();
            throw new IOException("the server redirects away from https");
        }
        return response;
    }

    private static X509TrustManager defaultTrust() throws IOException {
        try {
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init((KeyStore) null);
            return (X509TrustManager) factory.getTrustManagers()[0];
        } catch (GeneralSecurityException e) {
            throw new IOException("Java's trust store cannot be read: " + e.getMessage(), e);
        }
    }

    /** The subclasses of {@link SocketException} are failures to connect. */
    private static boolean isHangUp(IOException e) {
        return e.getCause() instanceof EOFException || e.getClass() == SocketException.class;
    }

    private static Duration retryAfter(Response response) {
        String seconds = requireNonNullElse(response.header("Retry-After"), "");
        if (seconds.matches("\\d{1,9}")) {
            return Duration.ofSeconds(Long.parseLong(seconds));
        }
        Instant time = response.headers().getInstant("Retry-After");
        Instant now = Instant.now();
        return time == null || time.isBefore(now) ? Duration.ZERO : Duration.between(now, time);
    }

    private static void sleep(long ms) throws InterruptedIOException {
        try {
            Thread.sleep(ms);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted before the next attempt");
        }
    }
}
