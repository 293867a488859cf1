package io.millrace.engine.task.each;

import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Trackable;
import java.util.List;
import java.util.Optional;

/**
 * A task's answer, with a second task's answers for its objects.
 *
 * @param objects the first task's answer, unchanged
 * @param attributes in the objects' order. An object of another class, or past the most crops, has none.
 */
public record Attributed<R extends Trackable, A>(R objects, List<CropAnswer<A>> attributes) implements Trackable {
    /** The second task's answer for the object at this place among the boxes. */
    public Optional<A> attributeOf(int index) {
        return attributes.stream()
                .filter(attribute -> attribute.index() == index)
                .map(CropAnswer::answer)
                .findFirst();
    }

    @Override
    public int width() {
        return objects.width();
    }

    @Override
    public int height() {
        return objects.height();
    }

    @Override
    public List<Detection> boxes() {
        return objects.boxes();
    }
}
