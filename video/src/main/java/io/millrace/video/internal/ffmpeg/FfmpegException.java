package io.millrace.video.internal.ffmpeg;

import static org.bytedeco.ffmpeg.global.avutil.AVERROR_EIO;
import static org.bytedeco.ffmpeg.global.avutil.AVERROR_EOF;
import static org.bytedeco.ffmpeg.global.avutil.AVERROR_EXIT;
import static org.bytedeco.ffmpeg.global.avutil.AVERROR_HTTP_FORBIDDEN;
import static org.bytedeco.ffmpeg.global.avutil.AVERROR_HTTP_UNAUTHORIZED;
import static org.bytedeco.ffmpeg.global.avutil.AVERROR_INVALIDDATA;

/** An error that FFmpeg returned. Its message never holds a file's name or a URL. */
public final class FfmpegException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int code;

    FfmpegException(int code, String message) {
        super(message);
        this.code = code;
    }

    FfmpegException(String message) {
        this(AVERROR_INVALIDDATA, message);
    }

    /** Whether a server refused the user name or password. */
    public boolean isDenied() {
        return code == AVERROR_HTTP_UNAUTHORIZED || code == AVERROR_HTTP_FORBIDDEN;
    }

    /** Whether a {@link Deadline} ended the wait. */
    public boolean isTimeout() {
        return code == AVERROR_EXIT;
    }

    /** FFmpeg's error for a failed name lookup or TLS handshake, among others. */
    public boolean isInputOutput() {
        return code == AVERROR_EIO();
    }

    public boolean isInvalidData() {
        return code == AVERROR_INVALIDDATA || code == AVERROR_EOF;
    }
}
