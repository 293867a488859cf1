package io.millrace.engine.task;

import io.millrace.engine.ModelException;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Picture;

/**
 * A task that can start from a decoded picture. So it also runs on a video's frames, and several tasks can share one
 * decoding. Given a record, it decodes that first.
 *
 * @param <R> the answer for one picture
 */
public interface PictureTask<R> extends Task<R> {
    /** Begins the work on one picture. It is called from one thread at a time. */
    @FunctionalInterface
    interface PictureHandler<R> {
        /** Prepares the first run, or throws a {@link RecordException} if the picture cannot be used. */
        Step<R> prepare(Picture picture);

        /**
         * The same for a region of the picture, such as a detection's box. By default the task is given the crop, and
         * answers in the crop's pixels. Millrace's own tasks answer in the whole picture's.
         */
        default Step<R> prepare(Picture picture, Box region) {
            return prepare(picture.crop(region));
        }
    }

    /**
     * Checks that the models suit the task, and loads them.
     *
     * @throws ModelException if they do not
     */
    PictureHandler<R> openForPictures(TaskContext context);

    @Override
    default Handler<R> open(TaskContext context) {
        return new DecodingHandler<>(openForPictures(context), context.limits());
    }
}
