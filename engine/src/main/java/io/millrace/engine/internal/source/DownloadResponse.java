package io.millrace.engine.internal.source;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The response to a download request, after redirects.
 *
 * @param sha256 the file's hash from the hub's {@code X-Linked-Etag} header; empty if there was none
 */
record DownloadResponse(HttpURLConnection connection, int status, String sha256) implements AutoCloseable {
    private static final int MAX_REDIRECTS = 10;
    private static final int CONNECT_TIMEOUT_MS = 10_000;
    private static final int READ_TIMEOUT_MS = 60_000;

    /** Follows redirects here, so that the token goes only to the server that it is for. */
    static DownloadResponse to(Downloads.Request request, Map<String, String> headers) throws IOException {
        URI url = request.url();
        String sha256 = "";
        for (int hop = 0; hop <= MAX_REDIRECTS; hop++) {
            HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection();
            connection.setInstanceFollowRedirects(false);
            connection.setConnectTimeout(CONNECT_TIMEOUT_MS);
            connection.setReadTimeout(READ_TIMEOUT_MS);
            connection.setRequestProperty("User-Agent", "millrace");
            connection.setRequestProperty("Accept", "*/*");
            headers.forEach(connection::setRequestProperty);
            if (!request.token().isEmpty()
                    && Objects.equals(url.getAuthority(), request.url().getAuthority())) {
                connection.setRequestProperty("Authorization", "Bearer " + request.token());
            }
            int status = connection.getResponseCode();
            String linked = Objects.toString(connection.getHeaderField("X-Linked-Etag"), "")
                    .replace("\"", "");
            sha256 = linked.matches("[0-9a-f]{64}") ? linked : sha256;
            String next = connection.getHeaderField("Location");
            if (status / 100 != 3 || next == null) {
                return new DownloadResponse(connection, status, sha256);
            }
            connection.disconnect();
            url = redirected(url, next);
        }
        throw new IOException("the server redirects too often");
    }

    private static URI redirected(URI from, String location) throws IOException {
        try {
            URI target = from.resolve(new URI(location.replace(" ", "%20")));
            if (!"https".equals(target.getScheme()) && !from.getScheme().equals(target.getScheme())) {
                throw new IOException("the server redirects away from https");
            }
            return target;
        } catch (URISyntaxException e) {
            throw new IOException("the server redirects to a URL that is not valid: " + e.getReason());
        }
    }

    /** Whether the file does not exist. Servers say so with various 4xx statuses, or with an HTML page for any path. */
    boolean isNotFound() {
        return (status / 100 == 4 && !Set.of(408, 416, 429).contains(status))
                || (status == 200
                        && String.valueOf(connection.getContentType()).startsWith("text/html")
                        && connection.getURL().getPath().matches(".*\\.(json|yaml)"));
    }

    /** The {@code ETag}, or else {@code Last-Modified}; empty if the response has neither. */
    String validator() {
        return Objects.toString(
                connection.getHeaderField("ETag"), Objects.toString(connection.getHeaderField("Last-Modified"), ""));
    }

    @Override
    public void close() {
        connection.disconnect();
    }
}
