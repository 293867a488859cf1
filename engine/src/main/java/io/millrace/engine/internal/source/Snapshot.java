package io.millrace.engine.internal.source;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The cached files and folder listings of one complete, verified download of a model, by their paths. */
record Snapshot(Map<String, Path> files, Map<String, List<String>> listings) implements RemoteFolder.Files {
    @Override
    public Optional<Path> find(String path) {
        return Optional.ofNullable(files.get(path));
    }

    @Override
    public List<String> list(String folder) {
        return listings.getOrDefault(folder, List.of());
    }
}
