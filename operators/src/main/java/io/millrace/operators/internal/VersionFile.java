package io.millrace.operators.internal;

import io.millrace.engine.internal.store.VersionNames;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.core.fs.Path;

/** One file in a folder of numbered engine files, as it was when the folder was listed. */
record VersionFile(long number, Path path, long sizeBytes, long modifiedMs) {
    /** The numbered files in a folder, newest first. */
    static List<VersionFile> in(Path folder) throws IOException {
        return FlinkFolder.entries(folder).stream()
                .map(file -> new VersionFile(
                        VersionNames.number(file.getPath().getName()),
                        file.getPath(),
                        file.getLen(),
                        file.getModificationTime()))
                .filter(file -> file.number() >= 0)
                .sorted(Comparator.comparingLong(VersionFile::number).reversed())
                .toList();
    }
}
