package io.millrace.cli.args;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** Names the files in an output folder after their inputs, so that none replaces another or an input. */
public final class OutputNames {
    private final Path folder;
    private final Set<String> taken = new HashSet<>();

    public OutputNames(Path folder, List<Path> inputs) throws IOException {
        this.folder = Files.createDirectories(folder);
        for (Path input : inputs) {
            if (Files.exists(input)
                    && Files.isSameFile(requireNonNull(input.toAbsolutePath().getParent()), folder)) {
                taken.add(fold(input.getFileName().toString()));
            }
        }
    }

    /** A new file, named as the input but for its extension. The name may be any text, such as a record's key. */
    public Path next(String inputName, String extension) {
        String stem = inputName.replaceFirst("(?<=.)\\.\\w{1,5}$", "").replaceAll("^\\.|[/\\\\:*?\"<>|\\p{Cc}]", "_");
        stem = stem.codePoints().limit(60).mapToObj(Character::toString).collect(Collectors.joining());
        String name = stem + extension;
        for (int copy = 2; !taken.add(fold(name)); copy++) {
            name = stem + "-" + copy + extension;
        }
        return folder.resolve(name);
    }

    /** Some file systems do not tell cases apart. */
    private static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
