package io.millrace.engine.internal.task;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads class names from a file: one a line, each after its number, TensorFlow's label map, YAML or JSON. */
public final class LabelFile {
    private static final long MAX_BYTES = 4 << 20;
    private static final Pattern NUMBERED = Pattern.compile("(\\d{1,5})(?:\\s*[:,]\\s*|\\s+)(.+)");
    private static final Pattern ITEM = Pattern.compile("\\bitem\\s*:?\\s*\\{([^}]*)}");
    private static final Pattern ID = Pattern.compile("\\bid\\s*:\\s*(\\d{1,5})");
    private static final Pattern DISPLAY_NAME = Pattern.compile("\\bdisplay_name\\s*:\\s*([\"'])(.*?)\\1");
    private static final Pattern NAME = Pattern.compile("\\bname\\s*:\\s*([\"'])(.*?)\\1");

    private LabelFile() {}

    public static List<String> read(Path file) {
        String text = text(file);
        List<String> lines = text.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .toList();
        if (lines.isEmpty()) {
            throw new IllegalArgumentException(file + ": the file holds no labels");
        }
        SortedMap<Integer, String> byId = file.toString().matches("(?is).*\\.(ya?ml|json)")
                ? structured(text, file)
                : ITEM.matcher(text).find() ? labelMap(text, file) : numbered(lines);
        if (byId.isEmpty()) {
            return lines;
        }
        return IntStream.rangeClosed(Math.min(byId.firstKey(), 1), byId.lastKey())
                .mapToObj(id -> byId.getOrDefault(id, Integer.toString(id)))
                .toList();
    }

    /**
     * Empty unless the numbers rise from 0 or 1, since a name such as "20 km/h" may begin with a number too. So may "1
     * euro" and "2 euro", which only their numbers tell apart.
     */
    private static SortedMap<Integer, String> numbered(List<String> lines) {
        SortedMap<Integer, String> byId = new TreeMap<>();
        for (String line : lines) {
            Matcher parts = NUMBERED.matcher(line);
            int id = parts.matches() ? Integer.parseInt(parts.group(1)) : -1;
            if (id < 0 || (byId.isEmpty() ? id > 1 : id <= byId.lastKey())) {
                return new TreeMap<>();
            }
            byId.put(id, parts.group(2));
        }
        return 2 * Set.copyOf(byId.values()).size() > byId.size() ? byId : new TreeMap<>();
    }

    /** A list, or names by number. Either may stand under {@code names}, as in Ultralytics' data sets, or {@code id2label}. */
    private static SortedMap<Integer, String> structured(String text, Path file) {
        JsonNode root = parse(text, file);
        JsonNode names = root.has("names") ? root.path("names") : root.has("id2label") ? root.path("id2label") : root;
        Map<String, JsonNode> entries = new HashMap<>();
        names.properties().forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
        for (int i = 0; names.isArray() && i < names.size(); i++) {
            entries.put(Integer.toString(i), names.path(i));
        }
        SortedMap<Integer, String> byId = new TreeMap<>();
        entries.forEach((id, value) -> {
            // Keras lists each ImageNet class as its WordNet id and then its name.
            JsonNode name = value.isArray() ? value.path(value.size() - 1) : value;
            if (id.matches("\\d{1,5}") && name.isValueNode()) {
                byId.put(Integer.parseInt(id), name.asText());
            }
        });
        if (byId.isEmpty() || byId.size() != entries.size()) {
            throw new IllegalArgumentException(
                    file + ": it must hold a list of names, or names by number, at its top or under `names`");
        }
        return byId;
    }

    private static JsonNode parse(String text, Path file) {
        ObjectMapper mapper = file.toString().matches("(?is).*\\.json")
                ? new ObjectMapper()
                : YAMLMapper.builder()
                        .enable(YAMLParser.Feature.PARSE_BOOLEAN_LIKE_WORDS_AS_STRINGS)
                        .build();
        try {
            return mapper.readTree(text);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(
                    file + ": cannot be read: "
                            + String.valueOf(e.getOriginalMessage()).replaceAll("\\s+", " "),
                    e);
        }
    }

    private static SortedMap<Integer, String> labelMap(String text, Path file) {
        SortedMap<Integer, String> byId = new TreeMap<>();
        for (Matcher item = ITEM.matcher(text); item.find(); ) {
            String fields = item.group(1);
            Optional<MatchResult> id = first(ID, fields);
            Optional<MatchResult> name = first(DISPLAY_NAME, fields).or(() -> first(NAME, fields));
            if (id.isEmpty() || name.isEmpty()) {
                throw new IllegalArgumentException(file + ": every item of a label map needs an id and a name");
            }
            byId.put(Integer.parseInt(id.get().group(1)), name.get().group(2));
        }
        return byId;
    }

    private static Optional<MatchResult> first(Pattern pattern, String text) {
        return pattern.matcher(text).results().findFirst();
    }

    private static String text(Path file) {
        try {
            if (Files.size(file) > MAX_BYTES) {
                throw new IllegalArgumentException(file + ": a label file can have at most " + MAX_BYTES + " bytes");
            }
            return Files.readString(file).replace("\uFEFF", "");
        } catch (NoSuchFileException e) {
            throw new IllegalArgumentException(file + ": no such file", e);
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(file + ": not UTF-8 text; save it as UTF-8", e);
        } catch (IOException e) {
            throw new IllegalArgumentException(file + ": cannot be read: " + e.getMessage(), e);
        }
    }
}
