package io.millrace.cli.track;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.args.Overrides;
import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Terminal;
import io.millrace.cli.tail.Results;
import io.millrace.engine.FailureKind;
import io.millrace.engine.track.TrackOptions;
import io.millrace.tasks.internal.ResultJson;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.track.TrackJson;
import io.millrace.tasks.internal.track.TrackKeys;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.yaml.snakeyaml.reader.UnicodeReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "track",
        description = "Tracks the results that predict or tail printed, and prints them again with ids. So lines and"
                + " zones can be tuned without running the model. --set takes track.*, lines, zones and cameras.",
        footer = {
            "  millrace predict detect --model yolov8n.onnx --set detect.min-score=0.1 door.mp4 > door.jsonl",
            "  millrace track --set 'lines.door=[[0,340],[768,340]]' --events events.jsonl door.jsonl"
        })
public final class TrackCommand implements Callable<Integer> {
    @Parameters(paramLabel = "RESULTS", description = "A file with one result on each line, or - for standard input.")
    private Path results = Path.of("");

    @Mixin
    private Overrides overrides = new Overrides();

    @Mixin
    private EventsOption events = new EventsOption();

    @Override
    public Integer call() throws IOException {
        Settings settings = Settings.read(TrackKeys.ALL, null, overrides.pairs());
        JobException.throwIfAny(settings.problems());
        TrackOptions options = TrackKeys.options(settings);
        if (Files.isDirectory(results)) {
            throw new CommandFailure(results + ": is a folder, not a file of results");
        }
        long read = 0;
        long failed = 0;
        try (BufferedReader lines = new BufferedReader(
                        new UnicodeReader(results.toString().equals("-") ? System.in : Files.newInputStream(results)));
                TrackRun run = events.open(options, List.of(results))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                read++;
                try {
                    Terminal.result(
                            line.isBlank()
                                    ? ""
                                    : track(ResultJson.parse(line), run).toString());
                } catch (JsonProcessingException | IllegalArgumentException e) {
                    failed++;
                    String message = e instanceof JsonProcessingException ? "the line is not JSON" : e.getMessage();
                    Terminal.result(Results.error(
                                    ResultJson.object()
                                            .put("file", results.toString())
                                            .put("line", read),
                                    FailureKind.CORRUPT.label(),
                                    String.valueOf(message))
                            .toString());
                }
            }
        } catch (CharacterCodingException e) {
            throw new CommandFailure(results + ": is not text; track takes the lines that predict or tail printed", e);
        }
        if (failed > 0) {
            throw new CommandFailure(failed + " of " + read + " lines could not be tracked; their lines say why");
        }
        return 0;
    }

    /** A line that reports an error is passed on. A still picture's file is a camera with one frame. */
    private static JsonNode track(JsonNode result, TrackRun run) throws IOException {
        if (result.has("error")) {
            return result;
        }
        if (!TrackJson.hasObjects(result)) {
            throw new IllegalArgumentException("the line has no detections or faces");
        }
        JsonNode source = result.path("source");
        JsonNode camera = source.path(source.hasNonNull("key") ? "key" : "file");
        JsonNode time = result.path(result.path("frame").has("timestamp") ? "frame" : "source")
                .path("timestamp");
        if (!camera.isValueNode() || camera.isNull()) {
            throw new IllegalArgumentException("the line has no source.key or source.file, so it belongs to no camera");
        }
        if (!time.canConvertToLong() && (source.hasNonNull("key") || !time.isMissingNode())) {
            throw new IllegalArgumentException("the line has no frame.timestamp or source.timestamp in milliseconds");
        }
        run.track(camera.asText(), time.asLong(), result, run.options().minScore());
        return result;
    }
}
