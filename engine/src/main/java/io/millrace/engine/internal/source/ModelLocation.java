package io.millrace.engine.internal.source;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.support.AtomicFile;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.regex.Pattern;

/** Where a model is: the name of its file or folder, and the folder that holds that. */
public record ModelLocation(Folder folder, String name) implements ModelSource {
    /** The name of the small detector that is in the jar. */
    public static final String DEMO = "builtin:shapes";

    private static final Duration FIRST_RETRY = Duration.ofMillis(500);
    private static final Pattern REMOTE = Pattern.compile("(?i)(https?|hf)://.*");
    /** A password may hold a slash or a question mark that nobody escaped; a port is none. */
    private static final Pattern LOGIN = Pattern.compile("^([^/]*//)(?:[^/?#]*|[^/:\\[]*:(?!\\d+/).*?)@");

    private static final Pattern URI_SCHEME = Pattern.compile("[a-zA-Z][\\w+.-]+:/.*");

    /** A path, an {@code https://} URL, or {@code hf://owner/repo/path[@revision]}. */
    public static ModelSource parse(String text) {
        if (text.equals(DEMO)) {
            return demo();
        } else if (REMOTE.matcher(text).matches()) {
            Environment environment = new Environment(System.getenv());
            return RemoteModel.parse(
                    text,
                    environment,
                    new Http(environment, FIRST_RETRY),
                    new DownloadCache(Cache.root().resolve("downloads"), Cache.downloadLimitBytes(environment)));
        } else if (text.startsWith("file:/")) {
            return ofFileUri(text);
        } else if (isForFileSystem(text)) {
            throw new ModelException(
                    "only a Flink job can read this URI; give a path, an https:// URL or hf://owner/repo/path");
        }
        return of(Path.of(text));
    }

    public static ModelLocation of(Path path) {
        Path absolute = path.toAbsolutePath();
        Path parent = absolute.getParent();
        return parent == null
                ? new ModelLocation(new LocalFolder(absolute), "")
                : new ModelLocation(
                        new LocalFolder(parent), absolute.getFileName().toString());
    }

    @Override
    public <T> T read(Reader<T> reader) throws IOException {
        return reader.read(this);
    }

    /** Whether the text is a path on this disk, which a caller may resolve against a folder. */
    public static boolean isPath(String text) {
        return !text.equals(DEMO) && !URI_SCHEME.matcher(text).matches();
    }

    /** Whether the text is a URI such as {@code s3://}, which takes one of Flink's file systems. */
    public static boolean isForFileSystem(String text) {
        return URI_SCHEME.matcher(text).matches() && !REMOTE.matcher(text).matches();
    }

    /** The text without a URL's login and its signed query, which are secrets. */
    public static String redacted(String text) {
        // A URL that has lost its scheme passes for a path.
        return isPath(text)
                ? text.replaceFirst("\\?[\\w-]+=.*", "")
                : LOGIN.matcher(text).replaceFirst("$1").replaceFirst("[?#].*", "");
    }

    private static ModelLocation ofFileUri(String text) {
        try {
            return of(new File(URI.create(text.replace(" ", "%20"))).toPath());
        } catch (IllegalArgumentException e) {
            throw new ModelException("not a valid file URI; write file:///folder/model.onnx, or give the path", e);
        }
    }

    private static ModelLocation demo() {
        Path file = Cache.root().resolve("builtin/shapes.onnx");
        try (InputStream in =
                ModelLocation.class.getResourceAsStream("/io/millrace/engine/internal/demo/shapes.onnx")) {
            byte[] model = requireNonNull(in).readAllBytes();
            if (!Files.exists(file) || !Arrays.equals(model, Files.readAllBytes(file))) {
                AtomicFile.write(file, out -> out.write(model));
            }
            return of(file);
        } catch (IOException e) {
            throw new ModelException("cannot write to the cache; set MILLRACE_CACHE to another folder: " + e, e);
        }
    }
}
