package io.millrace.engine.video;

import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import java.time.Duration;
import java.util.ServiceLoader;

/**
 * Decodes clips: self-contained pieces of video that start with a key frame. It keeps nothing between clips, and serves
 * any number of threads. Only Millrace implements this, and a later release may add methods.
 */
public interface ClipDecoder {
    /**
     * The decoder of {@code millrace-video}. Its native libraries are loaded at the first clip.
     *
     * @throws IllegalStateException if that library is not on the class path
     */
    static ClipDecoder load() {
        return ServiceLoader.load(ClipDecoder.class, ClipDecoder.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "video needs io.millrace:millrace-video on the class path; add it beside millrace-engine"));
    }

    /**
     * Checks a clip's container and limits, and starts to decode it.
     *
     * @param startMs the capture time of its first frame
     * @param timeout how long from now its frames may be asked for
     * @throws RecordException if the clip cannot be used
     */
    Frames open(byte[] clip, long startMs, VideoOptions options, Limits limits, Duration timeout);
}
