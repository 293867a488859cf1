package io.millrace.tasks.internal;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Point;
import io.millrace.engine.task.pose.Keypoint;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** The shapes that all the picture tasks' results share. */
public final class ResultJson {
    private static final ObjectMapper ANSWERS = new ObjectMapper()
            .addMixIn(Box.class, AsArray.class)
            .addMixIn(Point.class, PointAsArray.class)
            .addMixIn(Keypoint.class, PointAsArray.class)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private static final ObjectMapper EXACT = new ObjectMapper()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    @JsonPropertyOrder({"x1", "y1", "x2", "y2"})
    private interface AsArray {}

    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    @JsonPropertyOrder({"x", "y", "score"})
    private interface PointAsArray {}

    private ResultJson() {}

    public static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** Parses a result so that it can be written again with every digit of its numbers. */
    public static JsonNode parse(String json) throws JsonProcessingException {
        return EXACT.readTree(json);
    }

    /** Reads a result, or a part of one, back into a record whose components are named as its fields. */
    public static <R> R read(JsonNode result, Class<R> type) {
        return ANSWERS.convertValue(result, type);
    }

    /** An array's items in one line, for a summary. */
    static String summarise(JsonNode items, Function<JsonNode, String> describe) {
        return items.isEmpty() ? "nothing" : items.valueStream().map(describe).collect(Collectors.joining(", "));
    }

    /** Adds {@code "box": [x1, y1, x2, y2]}. */
    public static ObjectNode putBox(ObjectNode parent, Box box) {
        DoubleStream.of(box.x1(), box.y1(), box.x2(), box.y2())
                .map(pixels -> rounded(pixels, 10))
                .forEach(parent.putArray("box")::add);
        return parent;
    }

    /**
     * Adds a result's {@code frame}.
     *
     * @param runShare the share of the frame's pixels that were run; null unless unchanged video is skipped
     */
    public static void putFrame(ObjectNode result, long timestampMs, @Nullable Double runShare) {
        ObjectNode frame = result.putObject("frame").put("timestamp", timestampMs);
        if (runShare != null) {
            frame.put("reused", runShare == 0).put("runShare", rounded(runShare, 1000));
        }
    }

    /** Adds {@code [x, y]} to an array, and returns the new pair. */
    static ArrayNode addPoint(ArrayNode points, double x, double y) {
        return points.addArray().add(rounded(x, 10)).add(rounded(y, 10));
    }

    static void addPoints(ArrayNode array, List<Point> points) {
        points.forEach(point -> addPoint(array, point.x(), point.y()));
    }

    /** A score from 0 to 1, to a thousandth. */
    static double score(double score) {
        return rounded(score, 1000);
    }

    /** An angle, to a hundredth of a degree. */
    static double degrees(double degrees) {
        return rounded(degrees, 100);
    }

    private static double rounded(double value, double parts) {
        return (double) Math.round(value * parts) / parts;
    }
}
