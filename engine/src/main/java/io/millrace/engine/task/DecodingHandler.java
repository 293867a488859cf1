package io.millrace.engine.task;

import io.millrace.engine.Limits;
import io.millrace.engine.image.Picture;

/** Decodes each record, and passes the picture to a {@link PictureTask}'s handler. */
record DecodingHandler<R>(PictureTask.PictureHandler<R> pictures, Limits limits) implements Task.Handler<R> {
    @Override
    public Step<R> prepare(byte[] record) {
        return pictures.prepare(Picture.decode(record, limits));
    }
}
