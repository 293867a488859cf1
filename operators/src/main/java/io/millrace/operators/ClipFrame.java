package io.millrace.operators;

import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * The frame of a clip that a prediction is for. In a failure, it stands for the whole clip: the time is the clip's, and
 * the other numbers are 0.
 *
 * @param clip the user's record, with the clip's bytes in it; leave those behind before a {@code keyBy}
 * @param timestampMs the clip's time, plus the frame's position in it
 * @param index the frame's place among those taken from this clip, from 0
 * @param count how many frames were taken from this clip
 * @param width that of the upright picture with square pixels, like the height
 * @param runShare the pixels that went through the model, over those of a full run. It is 1 unless unchanged video is
 *     skipped, and 0 where the answer is that of the frame before.
 */
public record ClipFrame<T>(T clip, long timestampMs, int index, int count, int width, int height, double runShare) {
    @SuppressWarnings("unchecked")
    static <T> TypeInformation<ClipFrame<T>> type(TypeInformation<T> clipType) {
        return Types.POJO(
                (Class<ClipFrame<T>>) (Class<?>) ClipFrame.class,
                Map.of(
                        "clip",
                        clipType,
                        "timestampMs",
                        Types.LONG,
                        "index",
                        Types.INT,
                        "count",
                        Types.INT,
                        "width",
                        Types.INT,
                        "height",
                        Types.INT,
                        "runShare",
                        Types.DOUBLE));
    }
}
