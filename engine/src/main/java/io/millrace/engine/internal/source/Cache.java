package io.millrace.engine.internal.source;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;

/** The folder for downloads and for engine files on their way to a cluster. All of it can be made again. */
public final class Cache {
    /** Set by the launcher, which gives each process a {@code java.io.tmpdir} of its own inside this folder. */
    public static final String SHARED_TMPDIR = "millrace.tmpdir";

    /** Flink uploads a file at submission, but a SQL session does so again with each later query. */
    private static final Duration SHIPPED_LIFE = Duration.ofDays(7);

    private Cache() {}

    /** {@code MILLRACE_CACHE}, or {@code millrace} in the user's cache folder. */
    public static Path root() {
        // A container's user often has no home to write to.
        Path home = Path.of(System.getProperty("user.home"));
        Path temporary = Path.of(System.getProperty(SHARED_TMPDIR, System.getProperty("java.io.tmpdir")));
        Path caches = Files.isWritable(home) ? home.resolve(".cache") : temporary;
        return folderIn("MILLRACE_CACHE")
                .orElse(folderIn("XDG_CACHE_HOME").orElse(caches).resolve("millrace"));
    }

    /** Where to write an engine file that is to be shipped. Those that nobody has written for a week are deleted. */
    public static Path forShipping(String name) {
        Path folder = root().resolve("engines").toAbsolutePath();
        deleteOlder(folder, Instant.now().minus(SHIPPED_LIFE));
        return folder.resolve(name);
    }

    /** A file that cannot be deleted, or that another client deletes first, is no reason to fail. */
    static void deleteOlder(Path folder, Instant limit) {
        for (File file : Objects.requireNonNullElse(folder.toFile().listFiles(), new File[0])) {
            if (file.lastModified() < limit.toEpochMilli()) {
                file.delete();
            }
        }
    }

    private static Optional<Path> folderIn(String variable) {
        return Optional.ofNullable(System.getenv(variable))
                .filter(value -> !value.isEmpty())
                .map(Path::of);
    }
}
