package io.millrace.cli.predict;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.cli.args.OutputNames;
import io.millrace.cli.args.TaskOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Picture;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.Task;
import io.millrace.engine.task.anomaly.AnomalyTask;
import io.millrace.engine.task.detect.Detections;
import io.millrace.engine.task.pose.Face;
import io.millrace.engine.task.pose.Faces;
import io.millrace.jobs.internal.task.TaskSetup;
import java.io.IOException;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * Draws results on their pictures. It reads them back from their JSON, so it shows what a consumer would get. A heat
 * map is in no result, so for anomalies it runs the model itself.
 */
public final class Painter implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper()
            .addMixIn(Box.class, AsArray.class)
            .addMixIn(Face.class, AnglesOnly.class)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    @JsonPropertyOrder({"x1", "y1", "x2", "y2"})
    private interface AsArray {}

    @JsonIgnoreProperties("rotation")
    private interface AnglesOnly {}

    private final Limits limits;
    private final OutputNames names;
    private final @Nullable Predictor<Drawing> heatMaps;

    public Painter(TaskSetup setup, Task<?> task, OutputNames names) {
        this.limits = setup.model().limits();
        this.names = names;
        this.heatMaps = task instanceof AnomalyTask anomalies ? TaskOptions.open(anomalies.heatMaps(), setup) : null;
    }

    public void paint(String name, byte[] picture, JsonNode result) throws IOException {
        Files.write(names.next(name, ".jpg"), draw(picture, result).toJpeg());
    }

    private Drawing draw(byte[] picture, JsonNode result) throws IOException {
        if (heatMaps != null) {
            return heatMaps.predict(picture);
        }
        Picture upright = Picture.decode(picture, limits);
        return result.has("faces")
                ? JSON.treeToValue(result, Faces.class).draw(upright)
                : JSON.treeToValue(result, Detections.class).draw(upright);
    }

    @Override
    public void close() {
        if (heatMaps != null) {
            heatMaps.close();
        }
    }
}
