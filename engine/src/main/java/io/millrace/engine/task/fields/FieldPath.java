package io.millrace.engine.task.fields;

import io.millrace.engine.Internal;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where a field is in a record.
 *
 * @param text a name, or a JSON pointer such as {@code /customer/age}
 * @param steps the names and array indices that lead to it
 * @hidden
 */
@Internal
public record FieldPath(String text, List<String> steps) {
    static FieldPath parse(String text) {
        return text.startsWith("/")
                ? new FieldPath(
                        text,
                        Stream.of(text.substring(1).split("/", -1))
                                .map(step -> step.replace("~1", "/").replace("~0", "~"))
                                .toList())
                : named(text);
    }

    static FieldPath named(String name) {
        return new FieldPath(name, List.of(name));
    }
}
