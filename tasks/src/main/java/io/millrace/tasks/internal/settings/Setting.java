package io.millrace.tasks.internal.settings;

import org.jspecify.annotations.Nullable;

/**
 * The one definition of a key, from which the parser, the JSON Schema and the reference page all come.
 *
 * @param description whole sentences, in Markdown
 * @param defaultText the default as it would be typed, or null if there is no fixed one
 * @param whenAbsent what the reference page says where there is no fixed default
 */
public record Setting<T>(
        String key, ValueType<T> type, String description, @Nullable String defaultText, String whenAbsent) {
    private static final String REQUIRED = "required";

    public static <T> Setting<T> required(String key, ValueType<T> type, String description) {
        return new Setting<>(key, type, description, null, REQUIRED);
    }

    /** A setting with a fixed default, which is parsed from its string form. */
    public static <T> Setting<T> withDefault(String key, ValueType<T> type, Object fallback, String description) {
        return new Setting<>(key, type, description, fallback.toString(), "`" + fallback + "`");
    }

    /** A setting whose absence means what the words say, such as "the family's". */
    public static <T> Setting<T> optional(String key, ValueType<T> type, String whenAbsent, String description) {
        return new Setting<>(key, type, description, null, whenAbsent);
    }

    /** The same setting, but optional. */
    public Setting<T> notRequired() {
        return isRequired() ? optional(key, type, "none", description) : this;
    }

    public boolean isRequired() {
        return whenAbsent.equals(REQUIRED);
    }

    /** Whether the key is this setting's own, or a name in its map. */
    boolean takes(String typed) {
        return typed.equals(key) || (type.isMap() && typed.startsWith(key + "."));
    }
}
