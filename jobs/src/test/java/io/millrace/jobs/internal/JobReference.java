package io.millrace.jobs.internal;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import io.millrace.jobs.internal.pipeline.Pipeline;
import io.millrace.tasks.internal.TaskType;
import io.millrace.tasks.internal.TaskTypes;
import io.millrace.tasks.internal.settings.Setting;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes the job file's JSON Schema and the tables of its reference page from the settings' definitions. */
final class JobReference {
    private static final String MARK = "<!-- JobReferenceTest writes what follows. -->\n";

    private JobReference() {}

    static String schema() throws JsonProcessingException {
        Map<String, Object> schema = objectUnder("");
        schema.put("$schema", "http://json-schema.org/draft-07/schema#");
        schema.put("title", "Millrace job file");
        Separators separators =
                Separators.createDefaultInstance().withObjectFieldValueSpacing(Separators.Spacing.AFTER);
        return new ObjectMapper()
                        .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
                        .writer(new DefaultPrettyPrinter(separators)
                                .withObjectIndenter(new DefaultIndenter("  ", "\n")))
                        .writeValueAsString(schema)
                + "\n";
    }

    /** The page with its own introduction, and fresh tables after it. */
    static String page(String committed) {
        StringBuilder page = new StringBuilder(committed.substring(0, committed.indexOf(MARK))).append(MARK);
        Map<String, List<Setting<?>>> sections = Job.known().stream()
                .collect(Collectors.groupingBy(JobReference::section, LinkedHashMap::new, Collectors.toList()));
        sections.forEach((title, settings) -> {
            page.append("\n## ").append(title).append("\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n");
            settings.forEach(setting -> page.append("| `%s` | %s | %s | %s%s |\n"
                    .formatted(
                            setting.key(),
                            setting.type().description(),
                            setting.whenAbsent(),
                            setting.description(),
                            tasksOf(setting))));
        });
        page.append("\n## Flink options that Millrace sets\n\nEach gives way to the cluster's configuration and to"
                + " `flink`. Unaligned checkpoints are for audio jobs only, and the restart options apply only"
                + " where no strategy is named.\n\n| Option | Value |\n|---|---|\n");
        Stream.of(FlinkOptions.DEFAULTS, FlinkOptions.AUDIO, FlinkOptions.RESTARTS)
                .flatMap(options -> new TreeMap<>(options).entrySet().stream())
                .forEach(option -> page.append("| `%s` | `%s` |\n".formatted(option.getKey(), option.getValue())));
        return page.toString();
    }

    private static String section(Setting<?> setting) {
        int dot = setting.key().indexOf('.');
        return dot < 0 ? "At the top" : "`" + setting.key().substring(0, dot) + "`";
    }

    private static String tasksOf(Setting<?> setting) {
        List<String> tasks = TaskTypes.ALL.stream()
                .filter(type -> Pipeline.settings(type).contains(setting))
                .map(TaskType::name)
                .toList();
        return tasks.isEmpty() || (tasks.size() == 1 && setting.key().startsWith(tasks.get(0) + "."))
                ? ""
                : " For " + String.join(", ", tasks) + ".";
    }

    /** Keys nest. One with dots is let through unchecked, since a schema cannot follow every way to split a key. */
    private static Map<String, Object> objectUnder(String prefix) {
        Map<String, Object> properties = new TreeMap<>();
        for (Setting<?> setting : Job.known()) {
            if (setting.key().startsWith(prefix)) {
                String[] rest = setting.key().substring(prefix.length()).split("\\.");
                properties.computeIfAbsent(
                        rest[0], name -> rest.length == 1 ? valueOf(setting) : objectUnder(prefix + name + "."));
            }
        }
        return new HashMap<>(Map.of(
                "type",
                List.of("object", "null"),
                "properties",
                properties,
                "patternProperties",
                Map.of("\\.", true),
                "additionalProperties",
                false));
    }

    private static Map<String, Object> valueOf(Setting<?> setting) {
        Map<String, Object> schema = new HashMap<>(setting.type().schema());
        String absent = setting.isRequired() ? " Required." : " Default: " + setting.whenAbsent() + ".";
        schema.put("description", setting.description() + tasksOf(setting) + absent);
        return schema;
    }
}
