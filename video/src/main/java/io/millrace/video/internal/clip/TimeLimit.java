package io.millrace.video.internal.clip;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import java.time.Duration;
import java.util.concurrent.CancellationException;

/** The time that one clip may take from now. It is checked before each frame, since native code cannot be stopped. */
final class TimeLimit {
    private final Duration timeout;
    private final long startNanos = System.nanoTime();

    TimeLimit(Duration timeout) {
        this.timeout = timeout;
    }

    void check() {
        if (Thread.currentThread().isInterrupted()) {
            throw new CancellationException("decoding was cancelled");
        }
        if (Duration.ofNanos(System.nanoTime() - startNanos).compareTo(timeout) > 0) {
            throw new RecordException(FailureKind.TIMEOUT, "the clip ran past its time limit and was stopped");
        }
    }
}
