package io.millrace.cli.draw;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.video.Frame;
import io.millrace.tasks.internal.Painter;
import io.millrace.video.internal.source.VideoWriter;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An MP4 file of the frames that were taken from one video, each with its result drawn on it. */
public final class VideoDrawing implements Closeable {
    private static final int KEY_FRAME_INTERVAL = 25;

    private final Painter painter;
    private final @Nullable TrackOverlay tracks;
    private final VideoWriter writer;

    VideoDrawing(Painter painter, @Nullable TrackOverlay tracks, Path file) {
        this.painter = painter;
        this.tracks = tracks;
        this.writer = new VideoWriter(file, KEY_FRAME_INTERVAL);
    }

    /** Adds a frame, with the events since the one before. */
    public void add(Frame frame, JsonNode result, List<? extends JsonNode> events) throws IOException {
        Drawing drawing = painter.draw(frame.picture(), result);
        if (tracks != null) {
            tracks.draw(drawing, frame.picture().bounds(), frame.timestampMs(), result, events);
        }
        writer.write(drawing.toPicture(), frame.timestampMs());
    }

    @Override
    public void close() throws IOException {
        writer.close();
    }
}
