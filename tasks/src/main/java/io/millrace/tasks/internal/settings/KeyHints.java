package io.millrace.tasks.internal.settings;

import io.millrace.engine.internal.support.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Suggests what an unknown key was meant to be. It suggests nothing that is not close to what was typed. */
final class KeyHints {
    private KeyHints() {}

    /** The end of the message for an unknown key, which may be empty. */
    static String of(String typed, List<Setting<?>> known) {
        List<String> keys = known.stream().map(Setting::key).toList();
        List<String> meant = misplaced(typed, keys);
        if (meant.isEmpty()) {
            meant = misspelt(typed, known);
        }
        if (!meant.isEmpty()) {
            return meant.stream().collect(Collectors.joining("' or '", "; did you mean '", "'?"));
        }
        String section = typed.substring(0, typed.indexOf('.') + 1);
        List<String> neighbours = keys.stream()
                .filter(key -> !section.isEmpty() && key.startsWith(section))
                .map(key -> key.substring(section.length()))
                .toList();
        return neighbours.isEmpty()
                ? ""
                : "; the keys under " + section.replace(".", "") + " are " + String.join(", ", neighbours);
    }

    /** The keys that differ only in their indentation, which adds or drops sections in front. */
    private static List<String> misplaced(String typed, List<String> keys) {
        return keys.stream()
                .filter(key -> key.endsWith("." + typed) || typed.endsWith("." + key))
                .toList();
    }

    /** The keys that match part by part, with a slip allowed in each part. A map's names are kept as typed. */
    private static List<String> misspelt(String typed, List<Setting<?>> known) {
        List<String> meant = new ArrayList<>();
        for (Setting<?> setting : known) {
            String[] parts = setting.key().split("\\.");
            String[] typedParts = typed.split("\\.", setting.type().isMap() ? parts.length + 1 : -1);
            boolean hasName = setting.type().isMap() && typedParts.length > parts.length;
            boolean partsMatch = (hasName || typedParts.length == parts.length)
                    && IntStream.range(0, parts.length).allMatch(i -> Spelling.isClose(typedParts[i], parts[i]));
            if (partsMatch || letters(typed).equals(letters(setting.key()))) {
                meant.add(setting.key() + (partsMatch && hasName ? "." + typedParts[parts.length] : ""));
            }
        }
        return meant;
    }

    private static String letters(String key) {
        return key.replaceAll("[._-]", "").toLowerCase(Locale.ROOT);
    }
}
