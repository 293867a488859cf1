package io.millrace.tasks.internal.settings;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checked values for a list of {@link Setting}s, each with the place where it was typed. */
public final class Settings {
    /** The origin of pairs, unless the caller names another. */
    private static final String COMMAND_LINE = "--set";

    private static final String KEY_PATTERN = "[\\w.-]+";

    private final List<Setting<?>> known;
    private final String fileName;
    private final Map<String, Entry> entries = new LinkedHashMap<>();
    private final List<String> problems = new ArrayList<>();

    /** What was typed before each key, if these settings are nested in others. */
    private final String prefix;

    private Settings(List<Setting<?>> known, String fileName, String prefix) {
        this.prefix = prefix;
        this.known = known;
        this.fileName = fileName;
    }

    /**
     * Reads a file, if there is one, and then {@code key=value} pairs, which win. An empty value restores the default of its key, and of all keys under it.
     * What is wrong with keys and values is kept for {@link #problems}, and such a value counts as absent.
     *
     * @throws JobException if the file cannot be read as YAML
     */
    public static Settings read(List<Setting<?>> known, @Nullable Path file, List<String> pairs) {
        return read(known, file, COMMAND_LINE, pairs);
    }

    /** The same, with what messages call the place where the pairs were typed. */
    public static Settings read(List<Setting<?>> known, @Nullable Path file, String origin, List<String> pairs) {
        return from(known, file == null ? null : JobFile.of(file), origin, pairs);
    }

    /** The same, for a job file that may be elsewhere than on this disk. */
    public static Settings from(List<Setting<?>> known, JobFile file, List<String> pairs) {
        return from(known, file, COMMAND_LINE, pairs);
    }

    private static Settings from(List<Setting<?>> known, @Nullable JobFile file, String origin, List<String> pairs) {
        Settings settings = new Settings(known, file == null ? "" : file.name() + ": ", "");
        if (file != null) {
            for (Entry entry : YamlFile.read(file)) {
                Entry earlier = settings.entries.put(entry.key(), entry);
                if (earlier != null && !entry.text().isEmpty()) {
                    settings.report(entry, entry.key() + " is set twice; the other is at " + earlier.origin());
                } else if (earlier != null) {
                    settings.entries.put(entry.key(), earlier);
                }
            }
        }
        settings.addAndCheck(origin, pairs);
        return settings;
    }

    /** A copy in which these {@code key=value} pairs win. */
    public Settings with(List<String> pairs) {
        Settings copy = new Settings(known, fileName, prefix);
        copy.entries.putAll(entries);
        copy.problems.addAll(problems);
        copy.addAndCheck(COMMAND_LINE, pairs);
        return copy;
    }

    /** The keys under a key, such as {@code each.head}, checked as settings of their own. */
    public Settings nested(String key, List<Setting<?>> nestedKnown) {
        Settings nested = new Settings(nestedKnown, fileName, prefix + key + ".");
        entries.forEach((typed, entry) -> {
            if (typed.startsWith(key + ".")) {
                String rest = typed.substring(key.length() + 1);
                nested.entries.put(rest, new Entry(rest, entry.items(), entry.list(), entry.origin(), entry.base()));
            }
        });
        nested.addAndCheck(COMMAND_LINE, List.of());
        return nested;
    }

    public boolean isNested() {
        return !prefix.isEmpty();
    }

    /** One line for each key or value that is wrong. */
    public List<String> problems() {
        return List.copyOf(problems);
    }

    /** The value of a setting that is required or has a default. */
    public <T> T get(Setting<T> setting) {
        return find(setting).orElseThrow(() -> refusal(setting, "is required"));
    }

    /** The value that was typed, or else the default, if there is one. */
    public <T> Optional<T> find(Setting<T> setting) {
        return Optional.ofNullable(entries.get(setting.key()))
                .or(() -> Optional.ofNullable(setting.defaultText()).map(text -> Entry.loose(setting.key(), text, "")))
                .map(setting.type()::parse);
    }

    /** Gives the value, if there is one, to a builder, whose {@link IllegalArgumentException} becomes a refusal. */
    public <T> void give(Setting<T> setting, Consumer<? super T> builder) {
        try {
            find(setting).ifPresent(builder);
        } catch (IllegalArgumentException e) {
            throw refusal(setting, "is refused: " + e.getMessage());
        }
    }

    /** The names and values of a map, in the order in which they were typed. */
    @SuppressWarnings("unchecked") // Only ValueType.byName makes a map's type.
    public <T> Map<String, T> properties(Setting<Map<String, T>> setting) {
        Map<String, T> properties = new LinkedHashMap<>();
        entriesOf(setting)
                .forEach(entry ->
                        properties.put(entry.key().substring(setting.key().length() + 1), (T)
                                setting.type().member().parse(entry)));
        return properties;
    }

    /** Whether a value was typed; for a map, under any name. */
    public boolean isSet(Setting<?> setting) {
        return entriesOf(setting).findAny().isPresent();
    }

    /** A line that names the setting as it was typed and where, and goes on with the words. */
    public String about(Setting<?> setting, String words) {
        return about(entriesOf(setting).findFirst().map(Entry::key).orElse(setting.key()), words);
    }

    /** A line that names the key and where it was typed, and goes on with the words. */
    public String about(String key, String words) {
        Entry entry = entries.get(key);
        return (entry == null ? fileName : entry.origin() + ": ") + prefix + key + " " + words;
    }

    /** For a value that is of its type, but cannot be used. The words follow the key, as in "must be even". */
    public JobException refusal(Setting<?> setting, String words) {
        return new JobException(about(setting.key(), words));
    }

    private Stream<Entry> entriesOf(Setting<?> setting) {
        return entries.values().stream().filter(entry -> setting.takes(entry.key()));
    }

    private Optional<Setting<?>> settingOf(String key) {
        return known.stream().filter(setting -> setting.takes(key)).findFirst();
    }

    /** Whether the key is one of Kafka's or Flink's own, which is passed on unread. */
    private boolean isPassedOn(String key) {
        return settingOf(key)
                .filter(setting -> setting.type().equals(ValueType.PROPERTIES)
                        && !setting.key().equals(key))
                .isPresent();
    }

    private void addAndCheck(String origin, List<String> pairs) {
        for (String pair : pairs) {
            String[] parts = pair.split("=", 2);
            String key = parts[0].strip();
            if (parts.length < 2) {
                problems.add(origin + " takes key=value, such as engine.threads=2");
                continue;
            }
            if (parts[1].isEmpty() && !isPassedOn(key)) {
                entries.keySet().removeIf(earlier -> earlier.startsWith(key + "."));
            }
            entries.put(key, Entry.loose(key, parts[1], origin));
        }
        Set<String> typed = new HashSet<>();
        entries.values().removeIf(entry -> !accept(entry, typed));
        known.stream()
                .filter(setting -> setting.isRequired() && !typed.contains(setting.key()))
                .forEach(setting -> problems.add(fileName + prefix + setting.key() + " is required: "
                        + setting.type().description()));
    }

    /** Whether the entry holds a value to keep. Notes the key of its setting as typed, even if the value is wrong. */
    private boolean accept(Entry entry, Set<String> typed) {
        String key = entry.key();
        Setting<?> setting = settingOf(key).orElse(null);
        if ((setting == null || isPassedOn(key)) && !key.matches(KEY_PATTERN)) {
            // It may be the rest of a password that a comma has cut in two.
            return report(
                    entry,
                    "a key here is not a plain name; use plain spaces, one after each colon, and quotes around a"
                            + " value that has commas");
        }
        if (setting == null) {
            return acceptUnknown(entry);
        }
        if (isPassedOn(key)) {
            return true;
        }
        if (entry.text().isEmpty()) {
            return false;
        }
        typed.add(key);
        ValueType<?> type =
                key.equals(setting.key()) ? setting.type() : setting.type().member();
        try {
            type.parse(entry);
            return true;
        } catch (IllegalArgumentException | ArithmeticException e) {
            // A URL may be signed.
            String shown = type.isMap() || type.equals(ValueType.LOCATION) || type.equals(ValueType.FILE)
                    ? ""
                    : ", not '" + entry.text().replace('\n', ' ') + "'";
            return report(entry, prefix + key + " must be " + type.description() + shown);
        }
    }

    private boolean acceptUnknown(Entry entry) {
        String key = entry.key();
        List<String> keys = known.stream().map(Setting::key).toList();
        List<String> below =
                keys.stream().filter(one -> one.startsWith(key + ".")).toList();
        if (!below.isEmpty()) {
            return !entry.text().isEmpty()
                    && report(entry, prefix + key + " takes keys, not a value, such as " + below.get(0));
        }
        return report(entry, "unknown key '" + prefix + key + "'" + KeyHints.of(key, known));
    }

    private boolean report(Entry entry, String problem) {
        problems.add(entry.origin() + ": " + problem);
        return false;
    }
}
