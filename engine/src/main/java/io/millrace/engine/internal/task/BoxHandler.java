package io.millrace.engine.internal.task;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Picture;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.detect.Detection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The handler of a task that finds labelled boxes. It knows the model's classes, so a misspelt one is refused at once.
 *
 * @param classFilter accepts the boxes with the given labels or numbers, or throws a {@link ModelException}
 */
public record BoxHandler<R>(RegionHandler<R> handler, Function<List<String>, Predicate<Detection>> classFilter)
        implements RegionHandler<R> {
    /** Accepts a handler's boxes with these labels or numbers, or all if none is given. */
    public static Predicate<Detection> classFilter(PictureTask.PictureHandler<?> handler, List<String> classes) {
        return handler instanceof BoxHandler<?> known
                ? known.classFilter.apply(classes)
                : box -> classes.isEmpty()
                        || classes.contains(box.label())
                        || classes.contains(Integer.toString(box.classId()));
    }

    @Override
    public Step<R> prepare(Picture picture, Box region) {
        return handler.prepare(picture, region);
    }
}
