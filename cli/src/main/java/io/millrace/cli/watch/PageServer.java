package io.millrace.cli.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.millrace.cli.console.CommandFailure;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Serves the page's files from the jar, and its stream of states and frames. It takes no request that changes anything. */
final class PageServer implements AutoCloseable {
    private static final String HOST = "127.0.0.1";
    private static final int FIRST_PORT = 8800;
    private static final int LAST_PORT = 8899;
    private static final int MAX_PORT = 65_535;

    /** Another name would be another site's, which its owner has pointed at this machine. A tunnel may change the port. */
    private static final Pattern LOOPBACK = Pattern.compile("(?i)(localhost|127\\.0\\.0\\.1|\\[::1])(:\\d{1,5})?");

    private static final Pattern FILE = Pattern.compile("/([a-z]+\\.(html|css|js|svg))");
    private static final Pattern WISHES = Pattern.compile("width=([1-9]\\d{1,3})(?:&camera=([^&]*))?");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");
    private static final Map<String, String> HEADERS = Map.of(
            "Content-Security-Policy",
                    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
            "Cross-Origin-Resource-Policy", "same-origin",
            "X-Content-Type-Options", "nosniff",
            "Referrer-Policy", "no-referrer",
            "Cache-Control", "no-store");

    private final Viewers viewers;
    private final HttpServer server;
    private final ExecutorService threads =
            Executors.newCachedThreadPool(work -> Threads.daemon("millrace-watch-page", work));

    /** @param port null for the first free one of the usual ports */
    PageServer(@Nullable Integer port, Viewers viewers) throws IOException {
        if (port != null && (port < 0 || port > MAX_PORT)) {
            throw new CommandFailure("--port must be from 0 to " + MAX_PORT + ", not " + port);
        }
        this.viewers = viewers;
        this.server = port == null ? bind(FIRST_PORT, LAST_PORT) : bind(port, port);
        server.setExecutor(threads);
        server.createContext("/", this::answer);
        server.start();
    }

    URI address() {
        return URI.create("http://" + HOST + ":" + server.getAddress().getPort() + "/");
    }

    @Override
    public void close() {
        threads.shutdownNow();
        server.stop(0);
    }

    private static HttpServer bind(int first, int last) throws IOException {
        for (int port = first; ; port++) {
            try {
                return HttpServer.create(new InetSocketAddress(InetAddress.getAllByName(HOST)[0], port), 0);
            } catch (BindException e) {
                if (port == last) {
                    throw new CommandFailure(
                            "port " + port + " cannot be used (" + e.getMessage() + "); give another with --port", e);
                }
            }
        }
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            HEADERS.forEach(exchange.getResponseHeaders()::set);
            List<String> hosts = exchange.getRequestHeaders().getOrDefault("Host", List.of());
            String path = Objects.toString(exchange.getRequestURI().getRawPath(), "");
            if (hosts.size() != 1 || !LOOPBACK.matcher(hosts.get(0)).matches()) {
                refuse(exchange, 403, "This page is served only as localhost or " + HOST + ".");
            } else if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
                exchange.getResponseHeaders().set("Allow", "GET, HEAD");
                refuse(exchange, 405, "This page changes nothing.");
            } else if (path.equals("/live") && exchange.getRequestMethod().equals("GET")) {
                stream(exchange);
            } else {
                sendFile(exchange, path.equals("/") ? "/index.html" : path);
            }
        }
    }

    private static void sendFile(HttpExchange exchange, String path) throws IOException {
        Matcher name = FILE.matcher(path);
        try (InputStream file = name.matches() ? PageServer.class.getResourceAsStream("page/" + name.group(1)) : null) {
            if (file == null) {
                refuse(exchange, 404, "There is no such page.");
            } else {
                send(exchange, 200, Objects.requireNonNull(TYPES.get(name.group(2))), file.readAllBytes());
            }
        }
    }

    private void stream(HttpExchange exchange) throws IOException {
        Matcher wishes =
                WISHES.matcher(Objects.toString(exchange.getRequestURI().getRawQuery(), "width=640"));
        if (isFromAnotherSite(exchange.getRequestHeaders())) {
            refuse(exchange, 403, "Only the page itself may read this.");
        } else if (!wishes.matches()) {
            refuse(exchange, 400, "The query is width=PIXELS, and perhaps &camera=KEY.");
        } else {
            String camera = wishes.group(2) == null ? null : URLDecoder.decode(wishes.group(2), UTF_8);
            stream(exchange, new Viewer(Integer.parseInt(wishes.group(1)), camera));
        }
    }

    /** Ends when a write fails, and a state is written every second or so. */
    private void stream(HttpExchange exchange, Viewer viewer) throws IOException {
        if (!viewers.add(viewer)) {
            refuse(exchange, 503, "Too many pages are open.");
            return;
        }
        try {
            exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
            exchange.sendResponseHeaders(200, 0);
            for (OutputStream body = exchange.getResponseBody(); ; body.flush()) {
                body.write(viewer.take());
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        } finally {
            viewers.remove(viewer);
        }
    }

    /** Such a page could not read the stream, but it could keep the decoder busy. */
    private static boolean isFromAnotherSite(Headers request) {
        String site = request.getFirst("Sec-Fetch-Site");
        return site != null && !site.equals("same-origin") && !site.equals("none");
    }

    private static void refuse(HttpExchange exchange, int status, String reason) throws IOException {
        send(exchange, status, "text/plain", (reason + "\n").getBytes(UTF_8));
    }

    private static void send(HttpExchange exchange, int status, String type, byte[] body) throws IOException {
        boolean headOnly = exchange.getRequestMethod().equals("HEAD");
        exchange.getResponseHeaders().set("Content-Type", type + "; charset=utf-8");
        exchange.sendResponseHeaders(status, headOnly ? -1 : body.length);
        if (!headOnly) {
            exchange.getResponseBody().write(body);
        }
    }
}
