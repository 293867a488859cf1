package io.millrace.cli.feed;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Tells a feed's threads to finish. Unlike an interrupt, it lets them send what they have read. */
final class StopSignal {
    private final CompletableFuture<Boolean> requested = new CompletableFuture<>();

    void request() {
        requested.complete(true);
    }

    boolean isRequested() {
        return requested.isDone();
    }

    CompletableFuture<Boolean> requested() {
        return requested;
    }

    /** Waits this long, or until a stop is requested. */
    void await(long ms) {
        if (ms > 0) {
            // Unlike a copy, anyOf takes itself off the future's list once it is done.
            CompletableFuture.anyOf(
                            requested, new CompletableFuture<>().completeOnTimeout(false, ms, TimeUnit.MILLISECONDS))
                    .join();
        }
    }
}
