package io.millrace.engine.internal.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.engine.Limits;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.source.Folder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * An importer's only access to a model's files. It refuses paths outside the model's folder, reports missing files and
 * Git LFS pointers, and records which files were read, for the model's hash.
 */
public final class ModelFiles {
    private static final Pattern OUTSIDE = Pattern.compile("^[/\\\\]|^[A-Za-z]:|(^|[/\\\\])\\.\\.([/\\\\]|$)|\\x00");
    private static final Pattern HTML = Pattern.compile("(?i)\\W{0,64}<(!doctype html|html)");
    private static final int MAX_TEXT_BYTES = 64 << 20;

    private final Folder folder;
    private final Limits limits;
    private final Map<String, Path> opened = new LinkedHashMap<>();

    public ModelFiles(Folder folder, Limits limits) {
        this.folder = folder;
        this.limits = limits;
    }

    public Limits limits() {
        return limits;
    }

    public boolean exists(String name) {
        return find(name).isPresent();
    }

    /** The file on this disk. */
    public Path path(String name) {
        Path known = opened.get(name);
        if (known != null) {
            return known;
        }
        Path file = find(name).orElseThrow(() -> new ModelException("the file '" + name + "' is missing"));
        String head = new String(head(file), ISO_8859_1);
        if (head.startsWith("version https://git-lfs")) {
            throw new ModelException("'" + name + "' is a Git LFS pointer, not the file itself; run `git lfs pull`");
        }
        if (HTML.matcher(head).lookingAt()) {
            throw new ModelException("'" + name + "' is an HTML page, not the file itself; download the raw file");
        }
        opened.put(name, file);
        return file;
    }

    public long sizeBytes(String name) {
        return path(name).toFile().length();
    }

    /** A whole file, mapped read-only and little-endian, so that it takes no heap. */
    public ByteBuffer map(String name) {
        return map(name, 0, sizeBytes(name));
    }

    /** A part of a file, mapped read-only and little-endian. */
    public ByteBuffer map(String name, long offset, long lengthBytes) {
        long sizeBytes = sizeBytes(name);
        if (offset < 0 || lengthBytes < 0 || lengthBytes > sizeBytes - offset) {
            throw new ModelException("'" + name + "' has " + sizeBytes + " bytes, but the model wants " + lengthBytes
                    + " from offset " + offset + "; it is cut off, or belongs to another model");
        }
        if (lengthBytes > Integer.MAX_VALUE) {
            throw new ModelException("'" + name + "' holds a part of over 2 GiB, which is too large");
        }
        try (FileChannel channel = FileChannel.open(path(name))) {
            return channel.map(FileChannel.MapMode.READ_ONLY, offset, lengthBytes)
                    .order(ByteOrder.LITTLE_ENDIAN);
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    /** The bytes of a text file, of at most 64 MiB. */
    public byte[] bytes(String name) {
        if (sizeBytes(name) > MAX_TEXT_BYTES) {
            throw new ModelException("'" + name + "' is past the limit of 64 MiB for a text file");
        }
        try {
            return Files.readAllBytes(path(name));
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    /** The files that were read, in the order of their first use. */
    public List<Path> opened() {
        return List.copyOf(opened.values());
    }

    /** The first few bytes of a file. */
    public static byte[] head(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(128);
        } catch (IOException e) {
            throw unreadable(String.valueOf(file.getFileName()), e);
        }
    }

    private Optional<Path> find(String name) {
        if (OUTSIDE.matcher(name).find()) {
            throw new ModelException("the file '" + name + "' lies outside the model's folder");
        }
        try {
            return folder.find(name);
        } catch (IOException | InvalidPathException e) {
            throw unreadable(name, e);
        }
    }

    private static ModelException unreadable(String name, Exception cause) {
        return new ModelException("cannot read '" + name + "': " + cause, cause);
    }
}
