package io.millrace.tasks.internal.settings;

import java.nio.file.Path;
import java.util.List;

/**
 * One value as it was typed.
 *
 * @param key the whole key, with dots
 * @param items the text of the value; of each item for a list, where an inner list stands in brackets
 * @param origin where it was typed, for messages, such as {@code job.yaml:7}
 * @param base the file from whose folder a relative path in it starts
 */
record Entry(String key, List<String> items, boolean list, String origin, JobFile base) {
    /** A value that was typed outside any file. */
    static Entry loose(String key, String text, String origin) {
        return new Entry(key, List.of(text), false, origin, JobFile.of(Path.of("")));
    }

    Entry withText(String text) {
        return new Entry(key, List.of(text), false, origin, base);
    }

    /** The value in one piece, with a list in brackets. */
    String text() {
        return list ? items.toString() : items.get(0);
    }
}
