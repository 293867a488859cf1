package io.millrace.cli.predict;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.args.OutputNames;
import io.millrace.engine.Limits;
import io.millrace.engine.image.Picture;
import io.millrace.tasks.internal.Painter;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.TaskSetup;
import java.io.IOException;
import java.nio.file.Files;

/** Draws results on their pictures, and writes them as JPEG files. */
public final class DrawingFolder implements AutoCloseable {
    private final Painter painter;
    private final Limits limits;
    private final OutputNames names;

    public DrawingFolder(PictureTaskType<?> type, TaskSetup setup, OutputNames names) {
        this.painter = type.painter(setup);
        this.limits = setup.model().limits();
        this.names = names;
    }

    public void add(String name, byte[] picture, JsonNode result) throws IOException {
        Files.write(
                names.next(name, ".jpg"),
                painter.draw(Picture.decode(picture, limits), result).toJpeg());
    }

    @Override
    public void close() {
        painter.close();
    }
}
