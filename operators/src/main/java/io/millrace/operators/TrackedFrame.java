package io.millrace.operators;

import io.millrace.engine.track.TrackedObject;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * One frame of a camera, with the ids of its objects.
 *
 * @param answer the task's, as it was
 * @param objects the answer's objects with their ids, without the weak ones that continue no track
 * @param late whether the frame was older than the camera's last; its objects then have no ids
 */
public record TrackedFrame<R>(String camera, long timestampMs, R answer, List<TrackedObject> objects, boolean late) {
    @SuppressWarnings("unchecked")
    static <R> TypeInformation<TrackedFrame<R>> type(TypeInformation<R> answerType) {
        return Types.POJO(
                (Class<TrackedFrame<R>>) (Class<?>) TrackedFrame.class,
                Map.of(
                        "camera", Types.STRING,
                        "timestampMs", Types.LONG,
                        "answer", answerType,
                        "objects", Types.LIST(TypeInformation.of(TrackedObject.class)),
                        "late", Types.BOOLEAN));
    }
}
