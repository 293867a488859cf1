package io.millrace.jobs.internal.task;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.image.Box;
import java.util.stream.DoubleStream;

/** The shapes that all the picture tasks' results share. */
public final class ResultJson {
    private ResultJson() {}

    public static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** Adds {@code "box": [x1, y1, x2, y2]}. */
    static ObjectNode putBox(ObjectNode parent, Box box) {
        DoubleStream.of(box.x1(), box.y1(), box.x2(), box.y2())
                .map(pixels -> rounded(pixels, 10))
                .forEach(parent.putArray("box")::add);
        return parent;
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
