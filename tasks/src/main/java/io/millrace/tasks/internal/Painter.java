package io.millrace.tasks.internal;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Picture;

/** Draws a task's results on their pictures. It starts from the JSON, so it shows what a consumer would get. */
@FunctionalInterface
public interface Painter extends AutoCloseable {
    Drawing draw(Picture picture, JsonNode result);

    @Override
    default void close() {}
}
