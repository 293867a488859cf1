package io.millrace.engine.internal.store;

import io.millrace.engine.ModelException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Class names as exporters write them under {@code names}: a Python or JSON literal, either a dict or a list. */
final class MetadataLabels {
    private static final int MAX_CLASSES = 1_000_000;
    private static final Pattern ENTRY = Pattern.compile(
            "(?:[\"']?(\\d{1,9})[\"']?\\s*:\\s*)?(?:'((?:[^'\\\\]|\\\\.)*+)'|\"((?:[^\"\\\\]|\\\\.)*+)\"|([\\w.+-]+))");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:x(\\p{XDigit}{2})|u(\\p{XDigit}{4})|(.))");

    private MetadataLabels() {}

    /** The names by class number. A number that has none is its own name. */
    static List<String> in(Map<String, String> metadata) {
        String literal = metadata.getOrDefault("names", "").strip();
        if (!literal.startsWith("{") && !literal.startsWith("[")) {
            return List.of();
        }
        TreeMap<Integer, String> names = new TreeMap<>();
        for (Matcher entry = ENTRY.matcher(literal); entry.find(); ) {
            String name = Stream.of(2, 3, 4)
                    .map(entry::group)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseThrow();
            names.put(entry.group(1) == null ? names.size() : Integer.parseInt(entry.group(1)), unescape(name));
        }
        int count = names.isEmpty() ? 0 : names.lastKey() + 1;
        if (count > MAX_CLASSES) {
            throw new ModelException("its metadata numbers a class past the limit of " + MAX_CLASSES);
        }
        return IntStream.range(0, count)
                .mapToObj(id -> names.getOrDefault(id, Integer.toString(id)))
                .toList();
    }

    private static String unescape(String text) {
        return ESCAPE.matcher(text).replaceAll(escape -> {
            String hex = escape.group(1) == null ? escape.group(2) : escape.group(1);
            return Matcher.quoteReplacement(
                    hex == null
                            ? escape.group(3).replaceAll("[nrt]", " ")
                            : Character.toString(Integer.parseInt(hex, 16)));
        });
    }
}
