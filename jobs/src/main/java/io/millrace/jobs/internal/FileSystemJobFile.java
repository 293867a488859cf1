package io.millrace.jobs.internal;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.Objects.requireNonNull;

import io.millrace.engine.internal.source.ModelLocation;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.JobFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A job file in one of Flink's file systems, such as {@code s3://bucket/job.yaml}.
 *
 * @param copies a local folder that lasts until the job has been defined
 */
record FileSystemJobFile(String uri, Path copies) implements JobFile {
    @Override
    public String name() {
        return ModelLocation.redacted(uri);
    }

    @Override
    public Path text() {
        return copy(new org.apache.flink.core.fs.Path(uri));
    }

    @Override
    public String locate(String path) {
        return Path.of(path).isAbsolute() ? path : beside(path).toString();
    }

    @Override
    public Path fetch(String path) {
        return Path.of(path).isAbsolute() ? Path.of(path) : copy(beside(path));
    }

    private org.apache.flink.core.fs.Path beside(String path) {
        return new org.apache.flink.core.fs.Path(new org.apache.flink.core.fs.Path(uri).getParent(), "./" + path);
    }

    private Path copy(org.apache.flink.core.fs.Path file) {
        Path copy = copies.resolve("./" + file.getPath().replace("..", "_")).normalize();
        try {
            if (file.getFileSystem().exists(file)) {
                Files.createDirectories(requireNonNull(copy.getParent()));
                try (InputStream bytes = file.getFileSystem().open(file)) {
                    Files.copy(bytes, copy, REPLACE_EXISTING);
                }
            }
            return copy;
        } catch (IOException e) {
            // A file system may quote the URI with its password.
            String shown = ModelLocation.redacted(file.toString());
            throw new JobException(
                    shown + ": cannot be read" + (shown.equals(file.toString()) ? ": " + e.getMessage() : ""));
        }
    }
}
