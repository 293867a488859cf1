package io.millrace.engine.internal.support;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicReference;

/** How far some long work has come. Work reports here, and the command line shows it. */
public interface Progress extends AutoCloseable {
    /** Makes a display for work on a number of bytes, which is -1 where it is not known. */
    interface Display {
        Progress begin(String what, long totalBytes);
    }

    /** The display in use. A library shows nothing. */
    AtomicReference<Display> DISPLAY = new AtomicReference<>((what, totalBytes) -> doneBytes -> {});

    static Progress begin(String what, long totalBytes) {
        return requireNonNull(DISPLAY.get()).begin(what, totalBytes);
    }

    void update(long doneBytes);

    @Override
    default void close() {}
}
