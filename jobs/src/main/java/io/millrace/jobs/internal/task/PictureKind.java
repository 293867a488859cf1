package io.millrace.jobs.internal.task;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.internal.format.Format;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.util.List;
import java.util.stream.Stream;

/** A task from an encoded picture to a JSON object. A new one says only which keys it has and what it writes. */
public interface PictureKind<R> extends RecordKind<R> {
    /** The task's own keys, beside {@link PictureKeys}, which it must read too. */
    List<Setting<?>> ownSettings();

    /** Adds {@code width}, {@code height} and the task's own fields; {@link ResultJson} has the common shapes. */
    void write(R answer, ObjectNode result);

    @Override
    default List<Setting<?>> settings() {
        return Stream.of(PictureKeys.ALL, ownSettings(), FrameSkipper.SETTINGS, List.<Setting<?>>of(ImageField.SETTING))
                .flatMap(List::stream)
                .toList();
    }

    /** The whole result: where the picture came from, the model's id, and the answer. */
    default ObjectNode result(ObjectNode source, String model, R answer) {
        ObjectNode result = ResultJson.object();
        result.set("source", source);
        write(answer, result.put("model", model));
        return result;
    }

    @Override
    default Format<R> format(Settings settings) {
        return new PictureFormat<>(this, ImageField.of(settings).orElse(null));
    }
}
