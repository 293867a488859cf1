package io.millrace.cli.feed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.cli.console.Terminal;
import io.millrace.engine.RecordException;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A file with one JSON record on each line. */
final class JsonLines {
    private JsonLines() {}

    static boolean matches(Path file) {
        return file.toString().matches("(?is).*\\.(jsonl|ndjson)");
    }

    /** Sends each line that is not blank, and returns whether none was refused. */
    static boolean send(Path file, Feeder feeder, String key, Runnable beforeEach) throws IOException {
        boolean allSent = true;
        // This charset keeps every byte as it is, so the job is the one judge of a line.
        try (BufferedReader lines = Files.newBufferedReader(file, ISO_8859_1)) {
            long number = 1;
            for (String line = lines.readLine(); line != null; line = lines.readLine(), number++) {
                try {
                    if (!line.isBlank()) {
                        beforeEach.run();
                        feeder.send(key, line.getBytes(ISO_8859_1), Map.of());
                    }
                } catch (RecordException e) {
                    allSent = false;
                    Terminal.note("millrace: " + file + ":" + number + " was not sent: " + e.getMessage());
                }
            }
        }
        return allSent;
    }
}
