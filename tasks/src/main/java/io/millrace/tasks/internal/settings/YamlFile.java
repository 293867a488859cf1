package io.millrace.tasks.internal.settings;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Flattens a YAML file into entries with dotted keys. Values stay text, so that {@code no} and {@code 010} mean what
 * their setting makes of them. No message quotes the file, which may hold a password.
 */
final class YamlFile {
    private static final int MAX_ENTRIES = 10_000;
    private static final int NO_BREAK_SPACE = 0xA0;

    private final JobFile file;
    private final List<Entry> entries = new ArrayList<>();

    private YamlFile(JobFile file) {
        this.file = file;
    }

    static List<Entry> read(JobFile file) {
        YamlFile yaml = new YamlFile(file);
        if (!(yaml.compose() instanceof MappingNode root)) {
            throw new JobException(file.name() + ": is not a job file, which has lines such as 'task: detect'");
        }
        yaml.flatten("", root);
        return yaml.entries;
    }

    /** The items of {@code a, b} or {@code [a, b]}; none if it is neither. */
    static List<String> items(String text) {
        if (!text.startsWith("[")) {
            return Stream.of(text.split(",", -1)).map(String::strip).toList();
        }
        try {
            return itemsOf(compose(new StringReader(text))).orElse(List.of());
        } catch (YAMLException e) {
            return List.of();
        }
    }

    private static @Nullable Node compose(Reader reader) {
        return new Yaml(new LoaderOptions()).compose(reader);
    }

    private @Nullable Node compose() {
        Path text = file.text();
        if (!Files.exists(text) || Files.isDirectory(text)) {
            throw new JobException(file.name() + ": there is no such job file");
        }
        try (InputStream bytes = Files.newInputStream(text)) {
            return compose(new UnicodeReader(bytes));
        } catch (MarkedYAMLException e) {
            throw new JobException(origin(e.getProblemMark()) + ": " + explain(e));
        } catch (YAMLException | IOException e) {
            throw new JobException(
                    e.getCause() instanceof CharacterCodingException
                            ? file.name() + ": is not UTF-8 text; save it as UTF-8"
                            : file.name() + ": cannot be read as a job file: " + e.getMessage());
        }
    }

    private static String explain(MarkedYAMLException error) {
        String problem = error.getProblem();
        if (problem.contains("(TAB)")) {
            return "YAML takes no tabs; use spaces";
        }
        if (Arrays.stream(error.getProblemMark().getBuffer()).anyMatch(letter -> letter == NO_BREAK_SPACE)) {
            return "the file has no-break spaces, as text from a web page does; use plain ones";
        }
        if (problem.contains("'`'")) {
            return "YAML takes no backtick here; remove the lines of a code fence, or quote the value";
        }
        if (problem.contains("escape")
                || String.valueOf(error.getContext()).contains("escape")
                || problem.contains("hexadecimal")) {
            return "a backslash between double quotes is an escape; put a Windows path in single quotes";
        }
        if (problem.contains("another document")) {
            return "a job file holds one job; remove this '---'";
        }
        int startLine = Objects.requireNonNullElse(error.getContextMark(), error.getProblemMark())
                        .getLine()
                + 1;
        return "is not valid YAML at column " + (error.getProblemMark().getColumn() + 1)
                + "; check the indentation, quotes and brackets from line " + startLine
                + ", and quote a value that has ${...}, ': ' or a leading symbol";
    }

    private void flatten(String prefix, MappingNode mapping) {
        if (mapping.isTwoStepsConstruction() || entries.size() > MAX_ENTRIES) {
            throw new JobException(origin(mapping.getStartMark()) + ": an alias repeats this part without end");
        }
        for (NodeTuple pair : mapping.getValue()) {
            String origin = origin(pair.getKeyNode().getStartMark());
            if (!(pair.getKeyNode() instanceof ScalarNode name)) {
                throw new JobException(origin + ": a key must be a name");
            }
            String key = prefix + name.getValue();
            Node value = pair.getValueNode();
            if (value instanceof MappingNode inner) {
                flatten(key + ".", inner);
            } else if (value instanceof ScalarNode scalar) {
                String text = scalar.getTag().equals(Tag.NULL) ? "" : scalar.getValue();
                entries.add(new Entry(key, List.of(text), false, origin, file));
            } else {
                List<String> items = itemsOf(value)
                        .orElseThrow(() -> new JobException(
                                origin + ": the list under " + key + " may hold only plain values or lists of them"));
                entries.add(new Entry(key, items, true, origin, file));
            }
        }
    }

    /** The text of each item of a list. A list in it, such as a point, is written in brackets. */
    private static Optional<List<String>> itemsOf(@Nullable Node node) {
        return node instanceof SequenceNode list
                        && list.getValue().stream().allMatch(item -> item instanceof ScalarNode || isFlatList(item))
                ? Optional.of(list.getValue().stream().map(YamlFile::text).toList())
                : Optional.empty();
    }

    private static boolean isFlatList(Node node) {
        return node instanceof SequenceNode list && list.getValue().stream().allMatch(ScalarNode.class::isInstance);
    }

    private static String text(Node node) {
        return node instanceof SequenceNode list
                ? list.getValue().stream().map(YamlFile::text).toList().toString()
                : ((ScalarNode) node).getValue();
    }

    private String origin(Mark mark) {
        return file.name() + ":" + (mark.getLine() + 1);
    }
}
