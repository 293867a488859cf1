package io.millrace.cli.run;

import io.millrace.cli.console.Terminal;
import java.time.Duration;
import java.util.Locale;

/** Says how a running job is doing: in place each second on a terminal, and otherwise in a line when that changes. */
final class StatusLine implements AutoCloseable {
    private static final Duration PERIOD = Duration.ofSeconds(Terminal.INTERACTIVE ? 1 : 10);

    private long shownNanos = System.nanoTime();
    private long shownRecords;
    private String shown = "";

    void update(String state, long checkpoint) {
        long elapsedNanos = System.nanoTime() - shownNanos;
        if (elapsedNanos < PERIOD.toNanos()) {
            return;
        }
        long records = Tally.sum("numRecords");
        String counts = String.format(
                Locale.ROOT,
                "%s: %d records, %.1f/s, %d dead letters%s, %d skipped, lag %d",
                state,
                records,
                (double) Math.max(0, records - shownRecords) * 1e9 / (double) elapsedNanos,
                Tally.sum("numFailures") + Tally.sum("numRefusedResults"),
                Tally.commonestFailure().map(kind -> " (most: " + kind + ")").orElse(""),
                Tally.sum("numSkipped"),
                Tally.sum(Tally.LAG));
        String line = counts + (checkpoint > 0 ? ", checkpoint " + checkpoint : "");
        if (Terminal.INTERACTIVE) {
            // The cursor goes back to the start, so that a warning overwrites this line and does not follow it.
            // Wrapping is off meanwhile, since a line that wrapped could not be overwritten.
            System.err.print("\033[K\033[?7l" + line + "\033[?7h\r");
        } else if (!counts.equals(shown)) {
            Terminal.note(line);
        }
        shownNanos += elapsedNanos;
        shownRecords = records;
        shown = counts;
    }

    @Override
    public void close() {
        if (Terminal.INTERACTIVE) {
            System.err.print("\033[K");
        }
    }
}
