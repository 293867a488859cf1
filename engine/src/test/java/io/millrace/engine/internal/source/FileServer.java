package io.millrace.engine.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;

/** A web server on loopback, with ETags and ranges. A test's rule may answer a request before the files do. */
final class FileServer implements AutoCloseable {
    interface Rule {
        /** Whether it has answered. */
        boolean answer(HttpExchange exchange) throws IOException;
    }

    record Seen(String target, String authorization, String proxyAuthorization, String range) {}

    final Map<String, byte[]> files = new ConcurrentHashMap<>();
    final List<Seen> requests = new CopyOnWriteArrayList<>();
    final AtomicInteger sentBytes = new AtomicInteger();

    /** The connection breaks after this many bytes of each body. */
    volatile int cutAfterBytes = Integer.MAX_VALUE;

    volatile Rule rule = exchange -> false;
    private final HttpServer server;

    FileServer() {
        this(null);
    }

    FileServer(SSLContext tls) {
        try {
            InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
            server = tls == null ? HttpServer.create(address, 0) : HttpsServer.create(address, 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (server instanceof HttpsServer secure) {
            secure.setHttpsConfigurator(new HttpsConfigurator(tls));
        }
        server.createContext("/", exchange -> {
            try (exchange) {
                requests.add(new Seen(
                        exchange.getRequestURI().toString(),
                        header(exchange, "Authorization"),
                        header(exchange, "Proxy-Authorization"),
                        header(exchange, "Range")));
                if (!rule.answer(exchange)) {
                    sendFile(exchange);
                }
            }
        });
        server.start();
    }

    int port() {
        return server.getAddress().getPort();
    }

    String url(String path) {
        return (server instanceof HttpsServer ? "https" : "http") + "://localhost:" + port() + path;
    }

    static String header(HttpExchange exchange, String name) {
        return exchange.getRequestHeaders().getFirst(name);
    }

    static String path(HttpExchange exchange) {
        return exchange.getRequestURI().getRawPath();
    }

    /** Answers with headers, given as names and values in turn, and returns true. */
    static boolean reply(HttpExchange exchange, int status, String body, String... headers) throws IOException {
        for (int i = 0; i < headers.length; i += 2) {
            exchange.getResponseHeaders().add(headers[i], headers[i + 1]);
        }
        exchange.sendResponseHeaders(status, body.isEmpty() ? -1 : 0);
        if (!body.isEmpty()) {
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
        return true;
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void sendFile(HttpExchange exchange) throws IOException {
        byte[] file = files.get(exchange.getRequestURI().getPath());
        String etag = "\"" + Arrays.hashCode(file) + "\"";
        if (file == null || etag.equals(header(exchange, "If-None-Match"))) {
            reply(exchange, file == null ? 404 : 304, "");
            return;
        }
        int from = etag.equals(header(exchange, "If-Range"))
                ? Integer.parseInt(header(exchange, "Range").replaceAll("\\D", ""))
                : 0;
        exchange.getResponseHeaders().add("ETag", etag);
        if (from > 0) {
            exchange.getResponseHeaders()
                    .add("Content-Range", "bytes " + from + "-" + (file.length - 1) + "/" + file.length);
        }
        int count = Math.min(cutAfterBytes, file.length - from);
        sentBytes.addAndGet(count);
        exchange.sendResponseHeaders(from == 0 ? 200 : 206, (long) file.length - from);
        exchange.getResponseBody().write(file, from, count);
        exchange.getResponseBody().flush();
    }
}
