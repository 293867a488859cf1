package io.millrace.engine.internal.source;

import java.io.IOException;

/** Somewhere that a model can be read from: a {@link ModelLocation} itself, or a server with the cache behind it. */
public interface ModelSource {
    /** Reads a model's files, and calls {@link Folder#verify} when it has opened them all. */
    @FunctionalInterface
    interface Reader<T> {
        T read(ModelLocation location) throws IOException;
    }

    /** The reader may be called a second time, with a cached copy, if the first call could not download a file. */
    <T> T read(Reader<T> reader) throws IOException;
}
