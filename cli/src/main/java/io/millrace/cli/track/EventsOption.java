package io.millrace.cli.track;

import io.millrace.cli.console.CommandFailure;
import io.millrace.engine.track.TrackOptions;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.track.TrackKeys;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a command writes the events of its tracks. */
public final class EventsOption {
    @Option(
            names = "--events",
            paramLabel = "FILE",
            description = "Write the events of tracks, lines and zones to this file, one line of JSON each.")
    private @Nullable Path file;

    /** The pairs that the flag stands for: to ask for events is to ask for tracking. */
    public List<String> pairs() {
        return file == null ? List.of() : List.of("track.enabled=true");
    }

    /** Starts tracking, or gives null if the settings do not ask for it. */
    public @Nullable TrackRun open(Settings settings, List<Path> inputs) throws IOException {
        Optional<TrackOptions> options = TrackKeys.ifEnabled(settings);
        if (options.isEmpty() && file != null) {
            throw new CommandFailure("--events needs tracking, and track.enabled is false");
        }
        return options.isEmpty() ? null : open(options.get(), inputs);
    }

    TrackRun open(TrackOptions options, List<Path> inputs) throws IOException {
        if (file == null) {
            return new TrackRun(options, Writer.nullWriter());
        }
        for (Path input : inputs) {
            if (Files.isRegularFile(file) && Files.exists(input) && Files.isSameFile(file, input)) {
                throw new CommandFailure(file + ": is an input too; give --events another file");
            }
        }
        return new TrackRun(options, Files.newBufferedWriter(file));
    }
}
