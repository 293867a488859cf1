package io.millrace.engine.internal.support;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Suggests what a mistyped name was meant to be. */
public final class Spelling {
    private Spelling() {}

    /** The known name that takes the fewest edits to reach, whatever the case. Empty if none is known. */
    public static String nearest(String typed, Collection<String> known) {
        String lower = typed.toLowerCase(Locale.ROOT);
        return known.stream()
                .min(Comparator.comparingInt(name -> edits(lower, name.toLowerCase(Locale.ROOT))))
                .orElse("");
    }

    /** The nearest known name, if it is {@linkplain #isClose close} to the typed one or contains it. */
    public static Optional<String> suggest(String typed, Collection<String> known) {
        String lower = typed.toLowerCase(Locale.ROOT);
        List<String> likely = known.stream()
                .filter(name ->
                        isClose(typed, name) || name.toLowerCase(Locale.ROOT).contains(lower))
                .toList();
        return likely.isEmpty() ? Optional.empty() : Optional.of(nearest(typed, likely));
    }

    /** Whether a slip of the hand explains the difference: one edit for every three letters, and at most three. */
    public static boolean isClose(String typed, String known) {
        int allowed = Math.min(3, (Math.max(typed.length(), known.length()) + 1) / 3);
        return edits(typed.toLowerCase(Locale.ROOT), known.toLowerCase(Locale.ROOT)) <= allowed;
    }

    private static int edits(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < to.length(); j++) {
                int replaced = diagonal + (from.charAt(i) == to.charAt(j) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replaced, Math.min(row[j], diagonal) + 1);
            }
        }
        return row[to.length()];
    }
}
