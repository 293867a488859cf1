package io.millrace.tasks.internal.settings;

import java.nio.file.Path;

/** A job file, wherever it is kept, and what its relative paths mean. */
public interface JobFile {
    /** For messages. */
    String name();

    /** Its text, on this disk. */
    Path text();

    /** The location of a model that it names by a path. */
    String locate(String path);

    /** A small file that it names by a path, on this disk. It need not exist. */
    default Path fetch(String path) {
        return Path.of(locate(path));
    }

    static JobFile of(Path file) {
        return new JobFile() {
            @Override
            public String name() {
                return file.toString();
            }

            @Override
            public Path text() {
                return file;
            }

            @Override
            public String locate(String path) {
                return file.resolveSibling(path).toString();
            }
        };
    }
}
