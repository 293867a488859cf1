package io.millrace.tasks.internal.settings;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/** What a setting's value may be: in words, as a JSON Schema, and as a parser. */
public final class ValueType<T> {
    public static final ValueType<String> TEXT = scalar("text", Map.of("type", "string"), text -> text);

    public static final ValueType<Boolean> FLAG = scalar(
            "true or false", Map.of("type", "boolean"), text -> chosen(text, Map.of("true", true, "false", false)));

    /** A bare number is refused, since people mean seconds by it and Flink means milliseconds. */
    public static final ValueType<Duration> DURATION = matching(
                    "a time with its unit, such as 500ms, 10s or 2min", "[0-9]+ ?[a-zA-Z]+")
            .map(text -> Duration.ofNanos(TimeUtils.parseDuration(text).toNanos()));

    public static final ValueType<Duration> POSITIVE_DURATION =
            DURATION.where("a time above 0 with its unit, such as 10s or 2min", time -> time.toMillis() >= 1);

    public static final ValueType<Long> SIZE_BYTES = scalar(
                    "a size up to 1gb, such as 512kb or 32mb",
                    Map.of("type", List.of("string", "integer")),
                    text -> MemorySize.parseBytes(text.replaceFirst("(?i)ib$", "b")))
            .where("a size up to 1gb, such as 512kb or 32mb", bytes -> bytes >= 1 && bytes <= 1L << 30);

    /** A path, which starts from the job file's folder, or anything with a scheme. */
    public static final ValueType<String> LOCATION = location(JobFile::locate);

    /** The same for a small file, which is copied to this disk if the job file is elsewhere. */
    public static final ValueType<String> FILE =
            location((file, path) -> file.fetch(path).toString());

    /** Any names, each with a value that is passed on as it was typed, even if it is empty. No message shows one. */
    public static final ValueType<Map<String, String>> PROPERTIES =
            new ValueType<>("text", Map.of(), Entry::text).byName("names with values");

    /** Any names, each with keys of its own, which {@link Settings#nested} checks. */
    public static final ValueType<Map<String, String>> NESTED =
            new ValueType<>("text", Map.of(), Entry::text).byName("names, each with keys of its own");

    private final String description;
    private final Map<String, Object> schema;
    private final Function<Entry, T> parser;

    /** The type of each value, if this is a map. */
    private final @Nullable ValueType<?> member;

    private ValueType(String description, Map<String, Object> schema, Function<Entry, T> parser) {
        this(description, schema, parser, null);
    }

    private ValueType(
            String description, Map<String, Object> schema, Function<Entry, T> parser, @Nullable ValueType<?> member) {
        this.description = description;
        this.schema = schema;
        this.parser = parser;
        this.member = member;
    }

    private static ValueType<String> location(BiFunction<JobFile, String, String> resolve) {
        return new ValueType<>("a path or a URL", TEXT.schema, entry -> {
            String text = TEXT.parse(entry);
            return text.matches("[a-zA-Z][a-zA-Z0-9+.-]+:.*") ? text : resolve.apply(entry.base(), text);
        });
    }

    public static ValueType<String> matching(String description, String regex) {
        return scalar(description, Map.of("type", "string", "pattern", "^(" + regex + ")$"), text -> text)
                .where(description, text -> text.matches(regex));
    }

    public static ValueType<Integer> wholeNumber(int min) {
        String description = "a whole number from " + min;
        return scalar(description, Map.of("type", "integer", "minimum", min), Integer::parseInt)
                .where(description, value -> value >= min);
    }

    public static ValueType<Double> number(int min, int max) {
        String description = "a number from " + min + " to " + max;
        return scalar(description, Map.of("type", "number", "minimum", min, "maximum", max), Double::parseDouble)
                .where(description, value -> value >= min && value <= max);
    }

    public static ValueType<Double> number() {
        return scalar("a number", Map.of("type", "number"), Double::parseDouble).where("a number", Double::isFinite);
    }

    /** One of the values, each under its name. */
    public static <T> ValueType<T> oneOf(List<T> values, Function<T, String> name) {
        Map<String, T> byName = new LinkedHashMap<>();
        values.forEach(value -> byName.put(name.apply(value), value));
        return scalar(
                "one of " + String.join(", ", byName.keySet()),
                Map.of("enum", List.copyOf(byName.keySet())),
                text -> chosen(text, byName));
    }

    /** A constant, spelled in lower case with hyphens. */
    public static <E extends Enum<E>> ValueType<E> oneOf(Class<E> constants) {
        return oneOf(
                List.of(constants.getEnumConstants()),
                constant -> constant.name().toLowerCase(Locale.ROOT).replace('_', '-'));
    }

    /** A YAML list, or one value, or several with commas between them. */
    public ValueType<List<T>> list() {
        Map<String, Object> array = Map.of("type", "array", "items", schema, "minItems", 1);
        return new ValueType<>(
                description + ", or a list of such",
                Map.of("anyOf", List.of(array, schema, Map.of("type", "string"))),
                entry -> {
                    List<String> items = entry.list() ? entry.items() : YamlFile.items(entry.text());
                    require(!items.isEmpty());
                    return items.stream()
                            .map(item -> parse(entry.withText(item)))
                            .toList();
                });
    }

    /**
     * A map from any names to values of this type. {@link Settings#properties} gathers it from the keys under the
     * setting's, so nested maps give names with dots.
     */
    public ValueType<Map<String, T>> byName(String mapDescription) {
        return new ValueType<>(
                mapDescription,
                Map.of("type", "object"),
                entry -> {
                    throw new IllegalArgumentException();
                },
                this);
    }

    /** This type for a list, in brackets or with commas, and the other for a lone value. */
    public ValueType<T> orAlone(ValueType<T> lone, String both) {
        return new ValueType<>(
                both, schema, entry -> entry.text().matches("(?s)\\[.*|.*,.*") ? parse(entry) : lone.parse(entry));
    }

    /** Only those of this type's values that pass the check, under a description that says so. */
    public ValueType<T> where(String narrower, Predicate<T> check) {
        return new ValueType<>(narrower, schema, entry -> {
            T value = parse(entry);
            require(check.test(value));
            return value;
        });
    }

    /** The conversion throws {@link IllegalArgumentException} to refuse a value. */
    public <U> ValueType<U> map(Function<T, U> conversion) {
        return new ValueType<>(description, schema, parser.andThen(conversion));
    }

    /** What a value must be, as the end of a message: "KEY must be ...". */
    public String description() {
        return description;
    }

    public Map<String, Object> schema() {
        return schema;
    }

    boolean isMap() {
        return member != null;
    }

    /** The type of a map's values. */
    ValueType<?> member() {
        return requireNonNull(member);
    }

    /** Throws {@link IllegalArgumentException} or {@link ArithmeticException} for a value that is not of this type. */
    T parse(Entry entry) {
        return parser.apply(entry);
    }

    private static <T> ValueType<T> scalar(String description, Map<String, Object> schema, Function<String, T> parser) {
        return new ValueType<>(description, schema, entry -> {
            require(!entry.list() && !entry.text().isBlank());
            return parser.apply(entry.text().strip());
        });
    }

    private static <T> T chosen(String text, Map<String, T> byName) {
        return Optional.ofNullable(byName.get(text.toLowerCase(Locale.ROOT)))
                .orElseThrow(IllegalArgumentException::new);
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw new IllegalArgumentException();
        }
    }
}
