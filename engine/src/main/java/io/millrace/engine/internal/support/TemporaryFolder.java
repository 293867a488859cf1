package io.millrace.engine.internal.support;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A private folder that is deleted, with all that is in it, when it is closed. */
public final class TemporaryFolder implements AutoCloseable {
    private final Path path;

    public TemporaryFolder() throws IOException {
        path = Files.createTempDirectory("millrace-");
    }

    public Path path() {
        return path;
    }

    @Override
    public void close() throws IOException {
        try (Stream<Path> files = Files.walk(path)) {
            for (File file :
                    files.sorted(Comparator.reverseOrder()).map(Path::toFile).toList()) {
                // Windows keeps a file that is still mapped.
                if (!file.delete()) {
                    file.deleteOnExit();
                }
            }
        }
    }
}
