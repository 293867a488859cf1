package io.millrace.cli.feed;

import io.millrace.cli.args.InputFiles;
import io.millrace.video.internal.source.VideoLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One thing to send, and the key of its records.
 *
 * @param file null for a URL or standard input
 */
record Source(String key, VideoLocation location, @Nullable Path file) {
    private static final Pattern KEYED = Pattern.compile("(?s)([^=]+)=(.+)");

    /** What {@code [KEY=]SOURCE} stands for: several files, if it is a folder. */
    static List<Source> parse(String argument, InputFiles inFolders) throws IOException {
        Matcher keyed = KEYED.matcher(argument);
        boolean hasKey = keyed.matches() && !keyed.group(1).contains("://") && !Files.exists(Path.of(argument));
        String key = hasKey ? keyed.group(1) : null;
        String place = hasKey ? keyed.group(2) : argument;
        if (place.equals("-") || VideoLocation.isUrl(place)) {
            VideoLocation location = place.equals("-") ? VideoLocation.STANDARD_INPUT : VideoLocation.ofUrl(place);
            String name = location.toString().replaceFirst("^\\w+://", "");
            return List.of(new Source(Objects.toString(key, name), location, null));
        }
        InputFiles.refuseAddress(argument, Path.of(place));
        List<Path> files = inFolders.expand(List.of(Path.of(place)));
        InputFiles.requireAll(files);
        return files.stream()
                .map(file -> new Source(
                        Objects.toString(key, String.valueOf(file.getFileName())), VideoLocation.of(file), file))
                .toList();
    }

    boolean isFile() {
        return location.kind() == VideoLocation.Kind.FILE;
    }

    /** What messages call it. */
    @Override
    public String toString() {
        return location.toString().endsWith(key) ? location.toString() : key + " (" + location + ")";
    }
}
