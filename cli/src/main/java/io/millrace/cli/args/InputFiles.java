package io.millrace.cli.args;

import io.millrace.cli.console.CommandFailure;
import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.TaskType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The files that a user names on the command line, where a folder stands for its files of one kind. */
public enum InputFiles {
    PICTURES("jpg|jpeg|jpe|jfif|png|webp|bmp|gif|tif|tiff|heic|heif|avif"),
    ARRAYS("npy|npz");

    private final String extensions;

    InputFiles(String extensions) {
        this.extensions = extensions;
    }

    public static InputFiles of(TaskType type) {
        return type instanceof PictureTaskType ? PICTURES : ARRAYS;
    }

    /** Refuses a mistyped name before any work is done. */
    public static void requireAll(List<Path> files) throws IOException {
        for (Path file : files) {
            if (!Files.exists(file)) {
                throw new NoSuchFileException(file.toString());
            }
        }
    }

    /** A folder's files come in name order, without the hidden ones. Anything else stays, even if it is missing. */
    public List<Path> expand(List<Path> named) throws IOException {
        List<Path> files = new ArrayList<>();
        for (Path path : named) {
            files.addAll(Files.isDirectory(path) ? inFolder(path) : List.of(path));
        }
        return files;
    }

    /** A file's bytes, or a {@link RecordException} if they are too many to be read. */
    public static byte[] read(Path file, long maxBytes) throws IOException {
        if (Files.isDirectory(file)) {
            throw new IOException(file + " is a folder");
        }
        if (Files.size(file) > maxBytes) {
            throw new RecordException(
                    FailureKind.TOO_LARGE, "the file has " + Files.size(file) + " bytes; the limit is " + maxBytes);
        }
        return Files.readAllBytes(file);
    }

    private List<Path> inFolder(Path folder) throws IOException {
        try (Stream<Path> all = Files.list(folder)) {
            List<Path> files = all.filter(Files::isRegularFile)
                    .filter(file -> file.getFileName().toString().matches("(?is)[^.].*\\.(" + extensions + ")"))
                    .sorted()
                    .toList();
            if (files.isEmpty()) {
                throw new CommandFailure(folder + " holds no " + name().toLowerCase(Locale.ROOT) + " ("
                        + extensions.replace("|", ", ") + ")");
            }
            return files;
        }
    }
}
