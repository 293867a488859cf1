package io.millrace.video.internal.source;

import io.millrace.engine.RecordException;
import org.jspecify.annotations.Nullable;

/** A source in pieces. The source stays the caller's to close. */
public interface VideoSegments extends AutoCloseable {
    /**
     * The next piece, which starts after the one before has ended; null after the last.
     *
     * @throws RecordException if the source cannot be read on, once all that was read has been given
     */
    @Nullable
    VideoSegment next();

    @Override
    void close();
}
