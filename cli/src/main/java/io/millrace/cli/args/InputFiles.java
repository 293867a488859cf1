package io.millrace.cli.args;

import io.millrace.cli.console.CommandFailure;
import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.TaskType;
import io.millrace.video.internal.source.VideoSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files that a user names on the command line, where a folder stands for its files of one kind. */
public enum InputFiles {
    PICTURES("jpg|jpeg|jpe|jfif|png|webp|bmp|gif|tif|tiff|heic|heif|avif"),
    VIDEOS(
            "mp4|m4v|mov|mkv|webm|avi|mpg|mpeg|m2ts|mts|ts|flv|wmv|asf|ogv|3gp|mxf|dav|mjpeg|mjpg|h264|264|h265|265|hevc|ivf|y4m"),
    ARRAYS("npy|npz"),
    RECORDS("json|jsonl|ndjson");

    private static final Pattern NUMBER = Pattern.compile("\\d+");

    private final String extensions;

    InputFiles(String extensions) {
        this.extensions = extensions;
    }

    public static InputFiles of(TaskType type) {
        return type instanceof PictureTaskType ? PICTURES : ARRAYS;
    }

    /** Whether a file is a video: by its extension where that is a known one, and otherwise by its content. */
    public static boolean isVideo(Path file) {
        return VIDEOS.matches(file) || (!PICTURES.matches(file) && VideoSource.isVideo(file));
    }

    /** Whether a file's extension is one of this kind's. */
    public boolean matches(Path file) {
        return matches(file.toString());
    }

    public boolean matches(String fileName) {
        return fileName.matches("(?is).*\\.(" + extensions + ")");
    }

    /** Refuses a mistyped name before any work is done. */
    public static void requireAll(List<Path> files) throws IOException {
        for (Path file : files) {
            if (!Files.exists(file)) {
                throw new NoSuchFileException(file.toString());
            }
        }
    }

    /** Refuses what may be a camera's address in place of a file, without repeating it. */
    public static void refuseAddress(String argument, Path file) {
        if (argument.matches("(?s).*(:.*[@=]|\\?.*=).*") && !Files.exists(file)) {
            throw new CommandFailure(
                    "an input is not a file, and only feed takes a URL, which starts with rtsp:// or http://;"
                            + " it is not repeated here, since it may hold a password");
        }
    }

    /**
     * A folder's files come in name order, with 9 before 10, and without the hidden ones. Anything else stays, even if it
     * is missing.
     */
    public List<Path> expand(List<Path> named) throws IOException {
        List<Path> files = new ArrayList<>();
        for (Path path : named) {
            refuseAddress(path.toString(), path);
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

    private static String withPaddedNumbers(Path file) {
        return NUMBER.matcher(file.getFileName().toString())
                .replaceAll(number -> "0".repeat(Math.max(0, 20 - number.group().length())) + number.group());
    }

    private boolean isIn(Path folder) throws IOException {
        try (Stream<Path> all = Files.list(folder)) {
            return all.anyMatch(this::matches);
        }
    }

    /** A folder without pictures stands for its videos. */
    private List<Path> inFolder(Path folder) throws IOException {
        try (Stream<Path> all = Files.list(folder)) {
            List<Path> files = all.filter(Files::isRegularFile)
                    .filter(file ->
                            matches(file) && !file.getFileName().toString().startsWith("."))
                    .sorted(Comparator.comparing(InputFiles::withPaddedNumbers)
                            .thenComparing(Comparator.naturalOrder()))
                    .toList();
            if (files.isEmpty() && this == PICTURES && VIDEOS.isIn(folder)) {
                return VIDEOS.inFolder(folder);
            } else if (files.isEmpty()) {
                throw new CommandFailure(folder + " holds no " + name().toLowerCase(Locale.ROOT) + " ("
                        + extensions.replace("|", ", ") + ")");
            }
            return files;
        }
    }
}
