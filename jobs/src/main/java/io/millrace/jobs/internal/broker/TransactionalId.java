package io.millrace.jobs.internal.broker;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The id of a sink's transaction: {@code PREFIX-SUBTASK-NUMBER}. A subtask takes turns among a few numbers, so the
 * broker's list of ids does not grow. Flink's connector has the same form, with a checkpoint's id as the number.
 */
public record TransactionalId(String prefix, int subtask, long number) {
    private static final Pattern FORM = Pattern.compile("(.+)-(\\d{1,9})-(\\d{1,18})(\\.\\d+\\.\\d+)?");

    /** Reads an id, or the {@link #ofRepair id of its repair}. Empty for any other. */
    public static Optional<TransactionalId> parse(String id) {
        Matcher parts = FORM.matcher(id);
        return parts.matches()
                ? Optional.of(new TransactionalId(
                        parts.group(1), Integer.parseInt(parts.group(2)), Long.parseLong(parts.group(3))))
                : Optional.empty();
    }

    /**
     * The id under which an aborted transaction's records are written again. It serves nothing else, so its state tells
     * every later restore whether that has been done.
     */
    public static String ofRepair(String id, long producerId, short epoch) {
        return id + "." + producerId + "." + epoch;
    }

    @Override
    public String toString() {
        return prefix + "-" + subtask + "-" + number;
    }
}
