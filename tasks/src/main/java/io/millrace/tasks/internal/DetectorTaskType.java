package io.millrace.tasks.internal;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.task.detect.Trackable;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A picture task whose objects can be tracked. Its result has them under {@code detections} or {@code faces}, each with
 * a {@code box} and a {@code score}.
 */
public interface DetectorTaskType<R extends Trackable> extends PictureTaskType<R> {
    /** Finds a score from the task's models, since its default depends on their family. */
    @FunctionalInterface
    interface MinScore extends Serializable {
        double of(TaskContext context);
    }

    /** The score that an object must exceed under these settings. */
    MinScore minScore(Settings settings);

    /** The key of that score, which tracking lowers; none where weak boxes would spoil the answer. */
    Optional<Setting<Double>> minScoreKey(Settings settings);

    /** Adds a result's objects to a drawing of their picture. */
    Drawing drawOn(Drawing drawing, JsonNode result);

    @Override
    default Painter painter(TaskSetup setup) {
        return (picture, result) -> drawOn(new Drawing(picture), result);
    }

    @Override
    default List<Setting<?>> settings() {
        return Stream.concat(PictureTaskType.super.settings().stream(), Stream.of(EachKeys.EACH))
                .toList();
    }
}
