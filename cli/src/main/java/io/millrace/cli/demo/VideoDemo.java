package io.millrace.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.cli.args.OutputNames;
import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Terminal;
import io.millrace.cli.draw.DrawingFolder;
import io.millrace.cli.draw.VideoDrawing;
import io.millrace.cli.feed.VideoFeed;
import io.millrace.cli.tail.Results;
import io.millrace.engine.RecordException;
import io.millrace.engine.track.Line;
import io.millrace.engine.track.TrackOptions;
import io.millrace.engine.track.Zone;
import io.millrace.engine.video.Frame;
import io.millrace.engine.video.Frames;
import io.millrace.engine.video.VideoOptions;
import io.millrace.jobs.internal.Job;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.tasks.internal.track.TrackKeys;
import io.millrace.video.internal.source.SourceFrames;
import io.millrace.video.internal.source.VideoSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The demo of a picture task on videos. Each is a camera, named after its file, whose times count from its start. */
final class VideoDemo {
    /** What the job said of one video. */
    record Output(List<JsonNode> results, List<JsonNode> events, List<JsonNode> deadLetters) {
        /** How many events of a line or zone have this direction or type. */
        long count(String name, String what) {
            return events.stream()
                    .filter(event -> event.path("name").asText().equals(name))
                    .filter(event -> event.path(event.has("direction") ? "direction" : "type")
                            .asText()
                            .equals(what))
                    .count();
        }
    }

    private VideoDemo() {}

    /** Runs the job, prints what it found, and writes its results, its events and the drawn videos. */
    static List<Output> run(PictureTaskType<?> type, List<String> taskPairs, List<Path> files, Path out)
            throws IOException, InterruptedException {
        List<String> pairs = Stream.concat(taskPairs.stream(), Stream.of("kafka.format=video"))
                .toList();
        TaskSetup setup = Job.taskOf(pairs);
        OutputNames names = new OutputNames(out, files);
        Map<String, Path> cameras = cameras(files);
        Instant start = start(cameras);
        Map<String, Output> outputs = new LinkedHashMap<>();
        cameras.keySet()
                .forEach(key -> outputs.put(key, new Output(new ArrayList<>(), new ArrayList<>(), new ArrayList<>())));
        for (ConsumerRecord<byte[], byte[]> record :
                DemoRun.run(pairs, feeder -> VideoFeed.send(feeder, setup, start, cameras))) {
            add(requireNonNull(outputs.get(new String(record.key(), UTF_8))), record, start);
        }

        Optional<TrackOptions> tracking = TrackKeys.ifEnabled(setup.settings());
        write(
                out.resolve("results.jsonl"),
                outputs,
                output -> Stream.concat(output.results().stream(), output.deadLetters().stream()));
        if (tracking.isPresent()) {
            write(out.resolve("events.jsonl"), outputs, output -> output.events().stream());
        }
        try (DrawingFolder drawings = new DrawingFolder(type, setup, names)) {
            for (Map.Entry<String, Output> camera : outputs.entrySet()) {
                String key = camera.getKey();
                print(key, camera.getValue(), type, tracking);
                try (VideoDrawing drawing = drawings.video(key, key)) {
                    draw(drawing, requireNonNull(cameras.get(key)), camera.getValue(), setup);
                }
            }
        }
        Terminal.note("Wrote results.jsonl" + (tracking.isPresent() ? ", events.jsonl" : "") + " and the drawn "
                + (files.size() == 1 ? "video" : "videos") + " to " + out);
        return List.copyOf(outputs.values());
    }

    static Map<String, Path> cameras(List<Path> files) {
        Map<String, Path> cameras = new LinkedHashMap<>();
        for (Path file : files) {
            String key = file.getFileName().toString();
            for (int copy = 2; cameras.putIfAbsent(key, file) != null; copy++) {
                key = copy + "-" + file.getFileName();
            }
        }
        return cameras;
    }

    /** A whole hour, so that the job takes the frames that {@code predict} would, and early enough for all to be past. */
    private static Instant start(Map<String, Path> cameras) {
        long longestMs = 0;
        for (Path file : cameras.values()) {
            try (VideoSource video = VideoSource.open(file)) {
                longestMs = Math.max(longestMs, video.durationMs().orElse(0));
            } catch (RecordException e) {
                throw new CommandFailure(file + ": " + e.getMessage(), e);
            }
        }
        return Instant.now().minusMillis(longestMs).truncatedTo(ChronoUnit.HOURS);
    }

    private static void add(Output output, ConsumerRecord<byte[], byte[]> record, Instant start) throws IOException {
        JsonNode line = Results.of(record);
        for (JsonNode timed : List.of(line, line.path("source"), line.path("frame"))) {
            if (timed instanceof ObjectNode object && object.has("timestamp")) {
                object.put("timestamp", object.path("timestamp").asLong() - start.toEpochMilli());
            }
        }
        (line.has("error") ? output.deadLetters() : line.has("frame") ? output.results() : output.events()).add(line);
    }

    private static void write(Path file, Map<String, Output> outputs, Function<Output, Stream<JsonNode>> lines)
            throws IOException {
        Files.write(
                file,
                outputs.values().stream().flatMap(lines).map(JsonNode::toString).toList());
    }

    private static void print(String camera, Output output, PictureTaskType<?> type, Optional<TrackOptions> tracking) {
        List<JsonNode> results = output.results();
        Terminal.result(camera + ": " + results.size() + " frames"
                + (results.isEmpty() ? "" : "; halfway: " + type.summary(results.get(results.size() / 2))));
        for (JsonNode letter : output.deadLetters()) {
            Terminal.result(camera + ": dead letter at "
                    + letter.at("/source/timestamp").asLong() / 1000.0 + " s, "
                    + letter.at("/error/kind").asText() + ": "
                    + letter.at("/error/message").asText());
        }
        for (Line line : tracking.map(options -> options.lines(camera)).orElse(List.of())) {
            Terminal.result(camera + ", line " + line.name() + ": " + output.count(line.name(), "in") + " in, "
                    + output.count(line.name(), "out") + " out");
        }
        for (Zone zone : tracking.map(options -> options.zones(camera)).orElse(List.of())) {
            Terminal.result(camera + ", zone " + zone.name() + ": " + output.count(zone.name(), "enter") + " entered");
        }
    }

    /** Decodes the file again, and draws those frames that the job has a result for. */
    private static void draw(VideoDrawing drawing, Path file, Output output, TaskSetup setup) throws IOException {
        Map<Long, JsonNode> results = new HashMap<>();
        output.results()
                .forEach(result -> results.put(result.at("/frame/timestamp").asLong(), result));
        Queue<JsonNode> events = new ArrayDeque<>(output.events().stream()
                .sorted(Comparator.comparingLong(
                        event -> event.path("timestamp").asLong()))
                .toList());
        try (VideoSource video = VideoSource.open(file);
                Frames frames = new SourceFrames(
                        video, VideoOptions.MAX_FPS, setup.model().limits().maxPixels(), ms -> {})) {
            while (!results.isEmpty()) {
                Frame frame = frames.next();
                if (frame == null) {
                    return;
                }
                List<JsonNode> due = new ArrayList<>();
                while (!events.isEmpty() && events.element().path("timestamp").asLong() <= frame.timestampMs()) {
                    due.add(events.remove());
                }
                JsonNode result = results.remove(frame.timestampMs());
                if (result != null) {
                    drawing.add(frame, result, due);
                }
            }
        }
    }
}
