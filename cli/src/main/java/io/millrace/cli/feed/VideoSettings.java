package io.millrace.cli.feed;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How videos are to be sent.
 *
 * @param fps for single frames, the most to take in a second
 * @param clip for clips, the length to aim for
 * @param start the time of a recording's first frame; null to go by the present
 * @param realtime whether a recording is sent at its own pace
 * @param verifyTls whether a server's certificate must be one that Java trusts
 */
record VideoSettings(double fps, Duration clip, @Nullable Instant start, boolean realtime, boolean verifyTls) {
    static final Duration USUAL_CLIP = Duration.ofSeconds(2);
}
