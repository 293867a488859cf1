package io.millrace.cli.tail;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.args.OutputNames;
import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Terminal;
import io.millrace.cli.draw.DrawingFolder;
import io.millrace.cli.draw.VideoDrawing;
import io.millrace.engine.RecordException;
import io.millrace.engine.video.Frame;
import io.millrace.jobs.internal.Job;
import io.millrace.tasks.internal.PictureTaskType;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Draws results on the inputs that they came from: a JPEG file for each picture, and an MP4 file for each camera. */
final class TailDrawings implements Closeable {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    /** Each has an encoder and a decoder. Past this, the one that has waited longest is completed. */
    private static final int MAX_OPEN_VIDEOS = 32;

    /** A longer pause in a camera's frames is cut out of its video. */
    private static final long MAX_PAUSE_MS = 10_000;

    private static final long CUT_MS = 200;

    private final InputPictures pictures;
    private final DrawingFolder folder;
    private final Path path;
    private final List<String> inputs;
    private final Map<String, Video> videos = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<String, Queue<JsonNode>> events = new HashMap<>();
    private long drawn;
    private long missed;

    TailDrawings(Job job, Path path) throws IOException {
        if (!(job.task().type() instanceof PictureTaskType<?> type)) {
            throw new CommandFailure("--draw is for pictures and video, and the task is "
                    + job.task().type().name());
        }
        this.path = path;
        this.inputs = job.kafka().topics().inputs();
        this.folder = new DrawingFolder(type, job.task(), new OutputNames(path, List.of()));
        this.pictures = new InputPictures(job, PATIENCE);
    }

    /** Keeps a line's or a zone's event until its camera's video has come to that time. */
    void addEvent(JsonNode event) {
        if (event.has("name")) {
            events.computeIfAbsent(
                            event.path("camera").asText(),
                            camera -> new PriorityQueue<>(Comparator.comparingLong(TailDrawings::timeOf)))
                    .add(event);
        }
    }

    void addResult(String camera, JsonNode result) throws IOException, InterruptedException {
        InputAddress address = InputAddress.ofResult(result);
        if (result.has("error") || !inputs.contains(address.partition().topic())) {
            return;
        }
        try {
            if (result.has("frame")) {
                videoOf(camera).add(address, result);
            } else {
                try (InputPictures.Input input = pictures.open(address)) {
                    Frame frame = input.at(address.timestampMs());
                    folder.add(stillName(camera, address), camera, frame, result, due(camera, frame));
                }
            }
            drawn++;
        } catch (RecordException e) {
            if (missed++ == 0) {
                Terminal.note("millrace: a result of " + camera + " is not drawn: " + e.getMessage());
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (pictures;
                folder) {
            for (Video video : videos.values()) {
                video.close();
            }
        }
        Terminal.note("Drew " + drawn + (drawn == 1 ? " result" : " results") + " in " + path
                + (missed == 0 ? "" : "; " + missed + " more had no picture"));
    }

    /** The offset has leading zeros, so that a camera's files sort in their order. */
    private static String stillName(String camera, InputAddress address) {
        String stem = camera.isEmpty() ? address.partition().toString() : camera.replaceFirst("(?<=.)\\.\\w{1,5}$", "");
        return String.format(Locale.ROOT, "%.48s-%08d.jpg", stem, address.offset());
    }

    private Video videoOf(String camera) throws IOException {
        if (videos.size() == MAX_OPEN_VIDEOS && !videos.containsKey(camera)) {
            Map.Entry<String, Video> eldest = videos.entrySet().iterator().next();
            eldest.getValue().close();
            videos.remove(eldest.getKey());
        }
        return videos.computeIfAbsent(camera, Video::new);
    }

    private List<JsonNode> due(String camera, Frame frame) {
        List<JsonNode> due = new ArrayList<>();
        Queue<JsonNode> waiting = events.get(camera);
        while (waiting != null && !waiting.isEmpty() && timeOf(waiting.element()) <= frame.timestampMs()) {
            due.add(waiting.remove());
        }
        return due;
    }

    private static long timeOf(JsonNode event) {
        return event.path("timestamp").asLong();
    }

    private final class Video implements Closeable {
        private final String camera;
        private final VideoDrawing drawing;
        private InputPictures.@Nullable Input clip;
        private @Nullable Long lastMs;
        private long positionMs;

        Video(String camera) {
            this.camera = camera;
            this.drawing = folder.video(camera.isEmpty() ? "video" : camera, camera);
        }

        void add(InputAddress address, JsonNode result) throws IOException, InterruptedException {
            if (clip == null || !clip.address().equals(address)) {
                closeClip();
                clip = pictures.open(address);
            }
            Frame frame = clip.at(InputPictures.timeOf(result));
            if (lastMs != null) {
                long stepMs = frame.timestampMs() - lastMs;
                positionMs += stepMs > 0 && stepMs <= MAX_PAUSE_MS ? stepMs : CUT_MS;
            }
            lastMs = frame.timestampMs();
            drawing.add(new Frame(positionMs, frame.picture()), result, due(camera, frame));
        }

        @Override
        public void close() throws IOException {
            closeClip();
            drawing.close();
        }

        private void closeClip() {
            if (clip != null) {
                clip.close();
                clip = null;
            }
        }
    }
}
