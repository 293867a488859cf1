package io.millrace.engine.internal.source;

import io.millrace.engine.ModelException;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The folder for downloads and for engine files on their way to a cluster. All of it can be made again. */
public final class Cache {
    /** Set by the launcher, which gives each process a {@code java.io.tmpdir} of its own inside this folder. */
    public static final String SHARED_TMPDIR = "millrace.tmpdir";

    /** Flink uploads a file at submission, but a SQL session does so again with each later query. */
    private static final Duration SHIPPED_LIFE = Duration.ofDays(7);

    private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,6})\\s*([kmgt])i?b?");
    private static final long BLOCK_BYTES = 4096;

    private record Stored(File file, long usedMs, long sizeBytes) {}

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

    /** The most that downloads may take: {@code MILLRACE_CACHE_LIMIT}, or 10 GiB. */
    static long downloadLimitBytes(Environment environment) {
        Matcher size = SIZE.matcher(environment.get("MILLRACE_CACHE_LIMIT").orElse("10gb"));
        if (!size.matches()) {
            throw new ModelException("MILLRACE_CACHE_LIMIT must be a size such as 500mb or 20gb");
        }
        return Long.parseLong(size.group(1))
                << (10 * " kmgt".indexOf(size.group(2).toLowerCase(Locale.ROOT)));
    }

    /** Deletes files at any depth, oldest first, until the folder is within the limit or has only those to keep. */
    static void deleteLeastRecent(Path folder, long limitBytes, Predicate<Path> keep) {
        List<Stored> files = new ArrayList<>();
        collect(folder.toFile(), files);
        files.sort(Comparator.comparingLong(Stored::usedMs));
        long totalBytes = files.stream().mapToLong(Stored::sizeBytes).sum();
        for (Stored stored : files) {
            if (totalBytes > limitBytes && !keep.test(stored.file().toPath())) {
                stored.file().delete();
                totalBytes -= stored.sizeBytes();
            }
        }
    }

    private static void collect(File folder, List<Stored> files) {
        for (File file : Objects.requireNonNullElse(folder.listFiles(), new File[0])) {
            if (file.isFile()) {
                long blocks = (file.length() + BLOCK_BYTES - 1) / BLOCK_BYTES;
                files.add(new Stored(file, file.lastModified(), blocks * BLOCK_BYTES));
            } else if (!Files.isSymbolicLink(file.toPath())) {
                collect(file, files);
            }
        }
    }

    private static Optional<Path> folderIn(String variable) {
        return Optional.ofNullable(System.getenv(variable))
                .filter(value -> !value.isEmpty())
                .map(Path::of);
    }
}
