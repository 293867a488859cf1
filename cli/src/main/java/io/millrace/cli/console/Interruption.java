package io.millrace.cli.console;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jline.utils.Signals;

/** Lets a command that runs until Ctrl-C end in good order: the JVM waits until this is closed. */
public final class Interruption implements AutoCloseable {
    private static final Map<String, Integer> EXIT_STATUSES = Map.of("INT", 130, "TERM", 143);

    private final CompletableFuture<Boolean> requested = new CompletableFuture<>();
    private final Map<String, Object> before = new HashMap<>();

    /** A shutdown hook would not do: Flink's own hooks take its cluster down while ours is still stopping the job. */
    public Interruption() {
        EXIT_STATUSES.forEach((signal, status) -> before.put(signal, Signals.register(signal, () -> {
            if (!requested.complete(true)) {
                Runtime.getRuntime().halt(status);
            }
        })));
        // A terminal that closes may hang up twice, and neither time means "at once".
        before.put("HUP", Signals.register("HUP", () -> requested.complete(true)));
    }

    /** Completes at the first Ctrl-C, SIGTERM or SIGHUP. A later Ctrl-C or SIGTERM ends the process at once. */
    public CompletableFuture<Boolean> requested() {
        return requested;
    }

    @Override
    public void close() {
        before.forEach(Signals::unregister);
    }
}
