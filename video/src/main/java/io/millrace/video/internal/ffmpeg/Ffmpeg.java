package io.millrace.video.internal.ffmpeg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bytedeco.ffmpeg.global.avutil.AV_LOG_QUIET;
import static org.bytedeco.ffmpeg.global.avutil.av_dict_set;
import static org.bytedeco.ffmpeg.global.avutil.av_log_set_level;
import static org.bytedeco.ffmpeg.global.avutil.av_max_alloc;
import static org.bytedeco.ffmpeg.global.avutil.av_strerror;

import java.util.Map;
import org.bytedeco.ffmpeg.avutil.AVDictionary;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.jspecify.annotations.Nullable;

/**
 * Sets FFmpeg up, and converts its conventions to Java's.
 *
 * <p>All native memory in this package comes from FFmpeg's own allocator, and none from a JavaCPP constructor, so
 * neither JavaCPP's limits nor the garbage collector have a say in it.
 */
final class Ffmpeg {
    /** Enough for a frame of 64 megapixels. A damaged header may ask for gigabytes. */
    private static final long MAX_ALLOCATION_BYTES = 1L << 29;

    private Ffmpeg() {}

    /** Turns FFmpeg's log off, because it prints URLs with their passwords, and a line for each damaged block. */
    static void setUp() {
        FfmpegLoader.load();
        av_log_set_level(AV_LOG_QUIET);
        av_max_alloc(MAX_ALLOCATION_BYTES);
    }

    /** Returns a function's result, or throws if it is an error code. */
    static int check(int result) {
        if (result < 0) {
            byte[] text = new byte[128];
            av_strerror(result, text, text.length);
            throw new FfmpegException(result, new String(text, UTF_8).trim());
        }
        return result;
    }

    /** Returns what was allocated, or throws if nothing was. */
    static <P extends Pointer> P allocated(@Nullable P pointer) {
        if (pointer == null || pointer.isNull()) {
            throw new OutOfMemoryError("FFmpeg could not allocate native memory");
        }
        return pointer;
    }

    static byte[] copy(@Nullable BytePointer data, long sizeBytes) {
        byte[] bytes = new byte[Math.toIntExact(sizeBytes)];
        if (data != null) {
            data.get(bytes);
        }
        return bytes;
    }

    /** A dictionary, which the caller frees with {@code av_dict_free}. */
    static AVDictionary dictionary(Map<String, String> entries) {
        AVDictionary dictionary = new AVDictionary(null);
        entries.forEach((key, value) -> check(av_dict_set(dictionary, key, value, 0)));
        return dictionary;
    }
}
