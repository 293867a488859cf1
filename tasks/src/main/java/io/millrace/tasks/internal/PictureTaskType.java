package io.millrace.tasks.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.Model;
import io.millrace.engine.task.PictureTask;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * All that Millrace knows of one picture task beside its inference. An instance travels in the job graph. Its SQL
 * columns are the components of its answer's record.
 *
 * @param <R> the answer for one picture
 */
public non-sealed interface PictureTaskType<R> extends TaskType, Serializable {
    /** The task's own keys, beside {@link PictureKeys}, which it must read too. */
    List<Setting<?>> ownSettings();

    @Override
    public PictureTask<R> task(Settings settings);

    /** The model's family, if the model is recognised as one for this task. */
    public Optional<String> familyOf(Model model);

    /** Adds {@code width}, {@code height} and the task's own fields; {@link ResultJson} has the common shapes. */
    public void write(R answer, ObjectNode result);

    /** A result in one line, for a person. */
    public String summary(JsonNode result);

    /** Opens what draws results on their pictures. */
    public Painter painter(TaskSetup setup);

    /** Records how an answer differs between a model and its quantised copy. */
    public void measureDrift(R original, R quantised, Drift drift);

    /** The {@code key=value} pairs of the models that {@code demo} supplies where the user has named none. */
    default List<String> demoModels(DemoModels models) {
        return List.of();
    }

    /** A model inside Millrace that suits the scenes that {@code demo} draws when it is given no files. */
    public default Optional<String> sceneModel() {
        return Optional.empty();
    }

    @Override
    public default List<Setting<?>> settings() {
        return Stream.concat(PictureKeys.ALL.stream(), ownSettings().stream()).toList();
    }

    /** The whole result: where the picture came from, the model's id, and the answer. */
    public default ObjectNode result(ObjectNode source, String model, R answer) {
        ObjectNode result = ResultJson.object();
        result.set("source", source);
        write(answer, result.put("model", model));
        return result;
    }
}
