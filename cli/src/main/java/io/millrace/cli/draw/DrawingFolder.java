package io.millrace.cli.draw;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.args.OutputNames;
import io.millrace.engine.Limits;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Picture;
import io.millrace.engine.track.TrackOptions;
import io.millrace.engine.video.Frame;
import io.millrace.tasks.internal.Painter;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.tasks.internal.track.TrackKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Draws results on their pictures, and writes them as JPEG files, or for a video as an MP4 file. */
public final class DrawingFolder implements AutoCloseable {
    private static final int MAX_OVERLAYS = 1024;

    private final Painter painter;
    private final Limits limits;
    private final OutputNames names;
    private final Optional<TrackOptions> tracking;
    private final Map<String, TrackOverlay> overlays = new LinkedHashMap<>(16, 0.75f, true);

    public DrawingFolder(PictureTaskType<?> type, TaskSetup setup, OutputNames names) {
        this.painter = type.painter(setup);
        this.limits = setup.model().limits();
        this.names = names;
        this.tracking = TrackKeys.ifEnabled(setup.settings());
    }

    public void add(String name, byte[] picture, JsonNode result) throws IOException {
        Files.write(
                names.next(name, ".jpg"),
                painter.draw(Picture.decode(picture, limits), result).toJpeg());
    }

    /** Adds one of a camera's single pictures, with the events since the one before. */
    public void add(String name, String camera, Frame frame, JsonNode result, List<JsonNode> events)
            throws IOException {
        Drawing drawing = painter.draw(frame.picture(), result);
        tracking.map(options -> overlays.computeIfAbsent(camera, unseen -> new TrackOverlay(options, camera)))
                .ifPresent(overlay ->
                        overlay.draw(drawing, frame.picture().bounds(), frame.timestampMs(), result, events));
        if (overlays.size() > MAX_OVERLAYS) {
            overlays.remove(overlays.keySet().iterator().next());
        }
        Files.write(names.next(name, ".jpg"), drawing.toJpeg());
    }

    /** Starts a video's drawing, which shows the lines and zones of the given camera. */
    public VideoDrawing video(String name, String camera) {
        return new VideoDrawing(
                painter,
                tracking.map(options -> new TrackOverlay(options, camera)).orElse(null),
                names.next(name, ".mp4"));
    }

    @Override
    public void close() {
        painter.close();
    }
}
