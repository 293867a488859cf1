package io.millrace.engine.internal.source;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A folder of a {@link Repository}.
 *
 * @param path empty for the root; otherwise it ends in a slash
 */
record RemoteFolder(Files files, String path, boolean onHub) implements Folder {
    /** A repository's files on this disk, by their paths from its root. */
    interface Files {
        Optional<Path> find(String path) throws IOException;

        List<String> list(String folder) throws IOException;

        /** See {@link Folder#verify}. */
        default void verify(List<Path> opened) throws IOException {}
    }

    @Override
    public Optional<Path> find(String name) throws IOException {
        return name.isEmpty() ? Optional.empty() : files.find(path + name);
    }

    @Override
    public List<String> list() throws IOException {
        return files.list(path);
    }

    @Override
    public Folder child(String name) {
        return name.isEmpty() ? this : new RemoteFolder(files, path + name + "/", onHub);
    }

    @Override
    public Optional<Folder> hubRoot() {
        return ("/" + path).endsWith("/onnx/")
                ? Optional.of(new RemoteFolder(files, path.substring(0, path.length() - "onnx/".length()), onHub))
                : Optional.empty();
    }

    @Override
    public void verify(List<Path> opened) throws IOException {
        files.verify(opened);
    }

    @Override
    public String absence() {
        return onHub
                ? "the hub has no such file; a private or gated model needs HF_TOKEN"
                : "the server has no such file";
    }
}
