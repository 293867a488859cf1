package io.millrace.engine.internal.source;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.Objects.requireNonNullElse;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.support.Progress;
import io.millrace.engine.internal.support.Sha256;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.Response;

/** Brings one file up to date in the cache. An unchanged file is not sent again, and an interrupted one is resumed. */
final class FileDownload {
    private final Http http;
    private final DownloadCache cache;
    private final DownloadCache.Entry entry;
    private final String name;

    FileDownload(Http http, DownloadCache cache, String key, String path) {
        this.http = http;
        this.cache = cache;
        this.entry = cache.entry(key);
        this.name = path.substring(path.lastIndexOf('/') + 1);
    }

    /**
     * Empty if the server has no such file.
     *
     * @param observer sees the response before its body is read
     */
    Optional<Path> from(HttpUrl url, String authorization, Consumer<Response> observer) throws IOException {
        return entry.locked(() -> {
            Optional<Path> copy = entry.copy();
            return http.get(() -> request(url, authorization, copy.isPresent()), this::partBytes, response -> {
                observer.accept(response);
                return receive(response, copy);
            });
        });
    }

    private Request.Builder request(HttpUrl url, String authorization, boolean hasCopy) throws IOException {
        // Ranges and lengths must count the file's own bytes.
        Request.Builder request = Http.request(url, authorization).header("Accept-Encoding", "identity");
        if (partBytes() > 0 && !entry.partValidator().isEmpty()) {
            request.header("Range", "bytes=" + partBytes() + "-").header("If-Range", entry.partValidator());
        } else if (hasCopy && entry.validator().endsWith("\"")) {
            request.header("If-None-Match", entry.validator());
        }
        return request;
    }

    private Optional<Path> receive(Response response, Optional<Path> copy) throws IOException {
        if (Http.isAbsent(response) || isPageForAnyPath(response)) {
            return Optional.empty();
        }
        if (response.code() == 304 && copy.isPresent()) {
            return copy;
        }
        String validator = validator(response);
        boolean resumes = validator.equals(entry.partValidator())
                && requireNonNullElse(response.header("Content-Range"), "").startsWith("bytes " + partBytes() + "-");
        if (response.code() == 416 || (response.code() == 206 && !resumes)) {
            entry.dropPart();
            throw new IOException("the server cannot resume the download");
        }
        Http.requireSuccess(response);
        String announced = Http.firstHeader(response, "X-Linked-Etag").replace("\"", "");
        boolean isHashKnown = announced.matches("[0-9a-f]{64}");
        Optional<Path> same = isHashKnown
                ? cache.file(announced)
                : copy.isPresent() && isUnchanged(copy.get(), response) ? copy : Optional.empty();
        if (same.isPresent()) {
            entry.dropPart();
            return same;
        }
        if (response.code() != 206) {
            entry.startPart(validator);
        }
        append(response);
        String sha256 = Sha256.of(entry.part());
        if (isHashKnown && !announced.equals(sha256)) {
            entry.dropPart();
            throw new ModelException(name + " has the SHA-256 " + sha256 + ", but its server announced " + announced
                    + ", so it was discarded");
        }
        return Optional.of(entry.completePart(sha256));
    }

    /** {@code Last-Modified} counts whole seconds, and some builds give every file the same. */
    private boolean isUnchanged(Path copy, Response response) throws IOException {
        long lengthBytes = response.code() == 200 ? response.body().contentLength() : -1;
        return !validator(response).isEmpty()
                && validator(response).equals(entry.validator())
                && (lengthBytes < 0 || lengthBytes == copy.toFile().length());
    }

    /** Some servers answer any unknown path with a web page. One that is reached by a redirect may be a login form. */
    private boolean isPageForAnyPath(Response response) throws IOException {
        boolean isPage = response.code() == 200
                && name.matches(".*\\.(json|yaml)")
                && String.valueOf(response.header("Content-Type")).startsWith("text/html")
                && response.peekBody(256).string().strip().startsWith("<");
        if (isPage && response.priorResponse() != null) {
            throw new RefusedException("it redirects to a web page");
        }
        return isPage;
    }

    private void append(Response response) throws IOException {
        long doneBytes = partBytes();
        long comingBytes = response.body().contentLength();
        try (InputStream in = response.body().byteStream();
                OutputStream out = Files.newOutputStream(entry.part(), CREATE, APPEND);
                Progress progress = Progress.begin(name, comingBytes < 0 ? -1 : doneBytes + comingBytes)) {
            byte[] buffer = new byte[1 << 16];
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                out.write(buffer, 0, count);
                doneBytes += count;
                progress.update(doneBytes);
            }
        }
    }

    private long partBytes() {
        return entry.part().toFile().length();
    }

    /** The {@code ETag}, or else {@code Last-Modified}; empty if there is none that a request could carry. */
    private static String validator(Response response) {
        String value =
                requireNonNullElse(response.header("ETag"), requireNonNullElse(response.header("Last-Modified"), ""));
        return value.matches("\\p{Print}*") ? value : "";
    }
}
