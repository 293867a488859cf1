package io.millrace.engine.internal.task;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Picture;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.Step;

/** A handler that answers in the whole picture's pixels for any region. The whole picture is one such region. */
@FunctionalInterface
public interface RegionHandler<R> extends PictureTask.PictureHandler<R> {
    @Override
    Step<R> prepare(Picture picture, Box region);

    @Override
    default Step<R> prepare(Picture picture) {
        return prepare(picture, picture.bounds());
    }
}
