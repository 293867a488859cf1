package io.millrace.operators.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.internal.source.Folder;
import io.millrace.engine.internal.source.ModelLocation;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.core.fs.FileStatus;

/**
 * A folder in one of Flink's file systems, whose files are copied here when a reader asks for them.
 *
 * @param copies a local folder that lasts until the model has been loaded or saved
 */
record FlinkFolder(org.apache.flink.core.fs.Path path, Path copies) implements Folder {
    /** Reads a model through copies of its files, so that it does not matter if they change meanwhile. */
    static Model read(org.apache.flink.core.fs.Path model, Path copies, Limits limits) {
        return Model.read(
                model.toString(),
                () -> new ModelLocation(
                        new FlinkFolder(
                                Objects.requireNonNullElse(model.getParent(), model),
                                copies.resolve(UUID.randomUUID().toString())),
                        model.getName()),
                limits);
    }

    @Override
    public Optional<Path> find(String name) throws IOException {
        Path copy = copies.resolve(name);
        if (!Files.isRegularFile(copy)) {
            var file = new org.apache.flink.core.fs.Path(path, "./" + name);
            if (!file.getFileSystem().exists(file)
                    || file.getFileSystem().getFileStatus(file).isDir()) {
                return Optional.empty();
            }
            Files.createDirectories(requireNonNull(copy.getParent()));
            try (InputStream in = file.getFileSystem().open(file)) {
                Files.copy(in, copy);
            }
        }
        return Optional.of(copy);
    }

    @Override
    public List<String> list() throws IOException {
        return entries(path).stream()
                .map(entry -> entry.getPath().getName())
                .sorted()
                .toList();
    }

    @Override
    public Folder child(String name) {
        return new FlinkFolder(new org.apache.flink.core.fs.Path(path, "./" + name), copies.resolve(name));
    }

    /** What is in a folder. Empty if there is no such folder. */
    static List<FileStatus> entries(org.apache.flink.core.fs.Path folder) throws IOException {
        var files = folder.getFileSystem();
        FileStatus[] entries =
                files.exists(folder) && files.getFileStatus(folder).isDir() ? files.listStatus(folder) : null;
        return entries == null ? List.of() : List.of(entries);
    }
}
