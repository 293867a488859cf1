package io.millrace.engine.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.internal.support.AtomicFile;
import io.millrace.engine.internal.support.Sha256;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One model's use of the download cache, which any number of processes may share. Keys are stored only as hashes, since
 * they may hold secrets.
 *
 * <ul>
 *   <li>{@code files/} has each complete file once, under its SHA-256.
 *   <li>{@code entries/} says which of those a URL gave, and has the parts of interrupted downloads.
 *   <li>{@code models/} has the {@link Snapshot} of each model's location.
 * </ul>
 */
final class DownloadCache {
    private static final ObjectMapper JSON = new ObjectMapper();

    interface Work<T> {
        T run() throws IOException;
    }

    private final Path root;
    private final long limitBytes;
    private final Set<Path> used = new HashSet<>();
    private final Set<Path> discardable = new HashSet<>();

    DownloadCache(Path root, long limitBytes) {
        this.root = root.toAbsolutePath();
        this.limitBytes = limitBytes;
    }

    static String sha256Of(Path cachedFile) {
        return String.valueOf(cachedFile.getFileName());
    }

    /** The file with this hash, unless it is missing or damaged. */
    Optional<Path> file(String sha256) throws IOException {
        Path file = root.resolve("files").resolve(sha256);
        try {
            return Files.isRegularFile(file) && Sha256.of(file).equals(sha256)
                    ? Optional.of(use(file))
                    : Optional.empty();
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    Entry entry(String key) {
        return new Entry(Sha256.of(key));
    }

    /** Empty unless all of its files are still here. */
    Optional<Snapshot> snapshot(String key) throws IOException {
        JsonNode saved = read(use(snapshotFile(key)));
        Map<String, Path> files = new HashMap<>();
        for (Map.Entry<String, JsonNode> listed : saved.path("files").properties()) {
            Optional<Path> file = file(listed.getValue().asText());
            if (file.isEmpty()) {
                return Optional.empty();
            }
            files.put(listed.getKey(), file.get());
        }
        Map<String, List<String>> listings = new HashMap<>();
        saved.path("listings")
                .forEachEntry((folder, names) -> listings.put(
                        folder, names.valueStream().map(JsonNode::asText).toList()));
        return files.isEmpty() ? Optional.empty() : Optional.of(new Snapshot(files, listings));
    }

    void save(String key, Snapshot snapshot) throws IOException {
        ObjectNode saved = JSON.createObjectNode().putPOJO("listings", snapshot.listings());
        ObjectNode files = saved.putObject("files");
        snapshot.files().forEach((path, file) -> files.put(path, sha256Of(file)));
        write(snapshotFile(key), saved);
    }

    /** Deletes the files that this model has added, and forgets its URLs, so that they are downloaded again. */
    void discard() throws IOException {
        for (Path file : discardable) {
            Files.deleteIfExists(file);
        }
    }

    /** Deletes the least recently used files that are past the limit, but none of this model's. */
    void trim() {
        Cache.deleteLeastRecent(root, limitBytes, file -> used.contains(file) || file.startsWith(locks()));
    }

    private Path locks() {
        return root.resolve("locks");
    }

    private Path snapshotFile(String key) {
        return root.resolve("models").resolve(Sha256.of(key));
    }

    /** The cache may be read-only, as in a container's image, so a failure to set the time is ignored. */
    private Path use(Path file) {
        used.add(file);
        file.toFile().setLastModified(System.currentTimeMillis());
        return file;
    }

    private void write(Path file, JsonNode json) throws IOException {
        AtomicFile.write(
                use(file), out -> out.write(JSON.writeValueAsString(json).getBytes(UTF_8)));
    }

    private static JsonNode read(Path file) throws IOException {
        try {
            return JSON.readTree(Files.readAllBytes(file));
        } catch (NoSuchFileException | JacksonException e) {
            return MissingNode.getInstance();
        }
    }

    /** What is known of one URL. A validator is the {@code ETag} or {@code Last-Modified} that came with its bytes. */
    final class Entry {
        private final String hash;
        private final Path note;
        private final Path part;
        private final Path partNote;

        private Entry(String hash) {
            this.hash = hash;
            this.note = use(root.resolve("entries").resolve(hash));
            this.part = use(note.resolveSibling(hash + ".part"));
            this.partNote = use(note.resolveSibling(hash + ".part.json"));
            discardable.add(note);
        }

        /** Lock files cannot be deleted safely, so all entries share 256 of them. */
        <T> T locked(Work<T> work) throws IOException {
            Path file = Files.createDirectories(locks()).toRealPath().resolve(hash.substring(0, 2));
            // A file lock keeps out other processes, but not this one's threads.
            synchronized (file.toString().intern()) {
                try (FileChannel lock = FileChannel.open(file, CREATE, WRITE)) {
                    lock.lock();
                    return work.run();
                }
            }
        }

        Optional<Path> copy() throws IOException {
            return file(read(note).path("sha256").asText());
        }

        String validator() throws IOException {
            return read(note).path("validator").asText();
        }

        Path part() {
            return part;
        }

        String partValidator() throws IOException {
            return read(partNote).path("validator").asText();
        }

        void startPart(String validator) throws IOException {
            dropPart();
            write(partNote, JSON.createObjectNode().put("validator", validator));
        }

        void dropPart() throws IOException {
            Files.deleteIfExists(part);
            Files.deleteIfExists(partNote);
        }

        /** Makes the part this URL's copy. */
        Path completePart(String sha256) throws IOException {
            Path file = Files.createDirectories(root.resolve("files")).resolve(sha256);
            if (!Files.exists(file)) {
                discardable.add(file);
            }
            Files.move(part, file, ATOMIC_MOVE);
            write(note, JSON.createObjectNode().put("sha256", sha256).put("validator", partValidator()));
            dropPart();
            return use(file);
        }
    }
}
