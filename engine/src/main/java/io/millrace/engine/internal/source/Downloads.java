package io.millrace.engine.internal.source;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.support.Progress;
import io.millrace.engine.internal.support.Sha256;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The download cache. Each URL has a folder, which one process at a time may change. A file gets its final name only
 * when it is complete and verified, and an interrupted download is resumed.
 */
final class Downloads {
    private static final Logger LOG = LoggerFactory.getLogger(Downloads.class);
    private static final int ATTEMPTS = 3;

    /**
     * One file to get.
     *
     * @param token the hub's token, or empty
     * @param sha256 the hash that the file must have, or empty
     */
    record Request(URI url, String token, String sha256) {
        /** The URL without its credentials and query. */
        @Override
        public String toString() {
            return url.getScheme() + "://" + url.getHost() + url.getPath();
        }
    }

    private final Path root;
    private final Map<URI, Optional<Path>> fetched = new HashMap<>();
    private boolean offline;

    Downloads(Path root) {
        this.root = root;
    }

    /** The file in the cache, up to date if the server can be reached. Empty if the server has none. */
    Optional<Path> fetch(Request request) throws IOException {
        if (!fetched.containsKey(request.url())) {
            Path folder = Files.createDirectories(
                    root.resolve(Sha256.of(request.url().toString()).substring(0, 32)));
            // A file lock keeps out other processes, but not this one's threads.
            synchronized (folder.toAbsolutePath().toString().intern()) {
                try (FileChannel lock = FileChannel.open(folder.resolve("lock"), CREATE, WRITE)) {
                    lock.lock();
                    fetched.put(request.url(), fetchLocked(request, folder));
                }
            }
        }
        return requireNonNull(fetched.get(request.url()));
    }

    private Optional<Path> fetchLocked(Request request, Path folder) throws IOException {
        Path file = folder.resolve("file");
        Path absent = folder.resolve("absent");
        String sha256 = Files.exists(file) ? Sha256.of(file) : "";
        boolean intact = !sha256.isEmpty() && sha256.equals(note(folder, "sha256"));
        if (intact && sha256.equals(request.sha256())) {
            return Optional.of(file);
        }
        boolean usable = intact && request.sha256().isEmpty();
        boolean known = usable || Files.exists(absent);
        IOException failure = new IOException("the server cannot be reached");
        for (int attempt = 0; attempt < ATTEMPTS && !(offline && known); attempt++) {
            long beforeBytes = folder.resolve("part").toFile().length();
            try {
                Optional<Path> got = download(request, folder, usable);
                if (got.isEmpty()) {
                    Files.deleteIfExists(file);
                    Files.writeString(absent, "");
                }
                return got;
            } catch (IOException e) {
                failure = e;
                if (folder.resolve("part").toFile().length() == beforeBytes) {
                    break;
                }
            }
        }
        if (!known) {
            throw new ModelException("cannot download " + request + ": " + failure, failure);
        }
        if (!offline) {
            LOG.warn("Using the cached copy of {}, which could not be checked: {}", request, failure.toString());
        }
        offline = true;
        return usable ? Optional.of(file) : Optional.empty();
    }

    private static Optional<Path> download(Request request, Path folder, boolean hasCopy) throws IOException {
        Path file = folder.resolve("file");
        Path part = folder.resolve("part");
        long partBytes = part.toFile().length();
        String partValidator = note(folder, "part-validator");
        Map<String, String> headers = partBytes > 0 && !partValidator.isEmpty()
                ? Map.of("Range", "bytes=" + partBytes + "-", "If-Range", partValidator)
                : Map.of();
        try (DownloadResponse response = DownloadResponse.to(request, headers)) {
            if (hasCopy && (response.status() == 401 || response.status() == 403)) {
                throw new IOException("the server refuses it, with status " + response.status());
            }
            if (response.isNotFound()) {
                return Optional.empty();
            }
            boolean resumed = response.status() == 206 && response.validator().equals(partValidator);
            if (!resumed) {
                Files.deleteIfExists(part);
            }
            if (response.status() != 200 && !resumed) {
                throw new IOException("the server answered with status " + response.status());
            }
            if (hasCopy
                    && !response.validator().isEmpty()
                    && response.validator().equals(note(folder, "validator"))) {
                return Optional.of(file);
            }
            Files.writeString(folder.resolve("part-validator"), response.validator());
            append(response, part, request.url().getPath().replaceFirst(".*/", ""));
            String sha256 = Sha256.of(part);
            String expected = request.sha256().isEmpty() ? response.sha256() : request.sha256();
            if (!expected.isEmpty() && !expected.equals(sha256)) {
                Files.delete(part);
                throw new ModelException(
                        "the download has the SHA-256 " + sha256 + " in place of " + expected + ", and was discarded");
            }
            Files.deleteIfExists(folder.resolve("absent"));
            Files.writeString(folder.resolve("sha256"), sha256);
            Files.writeString(folder.resolve("validator"), response.validator());
            return Optional.of(Files.move(part, file, StandardCopyOption.ATOMIC_MOVE));
        }
    }

    private static void append(DownloadResponse response, Path part, String name) throws IOException {
        long doneBytes = part.toFile().length();
        long comingBytes = response.connection().getContentLengthLong();
        long totalBytes = comingBytes < 0 ? -1 : doneBytes + comingBytes;
        try (InputStream in = response.connection().getInputStream();
                OutputStream out = Files.newOutputStream(part, CREATE, APPEND);
                Progress progress = Progress.begin(name, totalBytes)) {
            byte[] buffer = new byte[1 << 16];
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                out.write(buffer, 0, count);
                doneBytes += count;
                progress.update(doneBytes);
            }
        }
        if (doneBytes < totalBytes) {
            throw new IOException("the connection ended after " + doneBytes + " of " + totalBytes + " bytes");
        }
    }

    private static String note(Path folder, String name) throws IOException {
        return Files.exists(folder.resolve(name)) ? Files.readString(folder.resolve(name)) : "";
    }
}
