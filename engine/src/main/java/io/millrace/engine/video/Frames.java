package io.millrace.engine.video;

import io.millrace.engine.RecordException;
import org.jspecify.annotations.Nullable;

/** The frames that are taken from one video, decoded as they are asked for. Closing it frees the native memory. */
public interface Frames extends AutoCloseable {
    /**
     * The next frame, which is later than the one before it; null after the last.
     *
     * @throws RecordException if the video turns out to be damaged or past a limit
     */
    @Nullable
    Frame next();

    @Override
    void close();
}
