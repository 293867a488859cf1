package io.millrace.engine.internal.support;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicReference;

/** The progress of a long operation, such as a download. The operation reports here, and the command line shows it. */
public interface Progress extends AutoCloseable {
    /** Starts showing an operation. Its total size is -1 if it is not known. */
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
