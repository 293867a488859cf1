package io.millrace.tasks.internal;

import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.demo.HubModels.HubModel;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Setting;
import java.util.List;
import java.util.function.Consumer;

/** Lets a task see which models the user gave to {@code demo}, and fetch the others from the Hugging Face hub. */
public final class DemoModels {
    private final List<String> given;
    private final Consumer<String> notes;

    /** Takes the user's {@code key=value} pairs, and where to show lines to the user. */
    public DemoModels(List<String> given, Consumer<String> notes) {
        this.given = given;
        this.notes = notes;
    }

    /** The pairs to put before the user's own, or a {@link JobException} if the task is left without a model. */
    public List<String> pairsFor(TaskType type) {
        List<String> supplied = type instanceof PictureTaskType<?> pictures ? pictures.demoModels(this) : List.of();
        if (!isGiven(ModelKeys.MODEL) && !sets(supplied, ModelKeys.MODEL)) {
            throw new JobException("the " + type.name() + " demo needs --model for these files");
        }
        return supplied;
    }

    boolean isGiven(Setting<?> setting) {
        return sets(given, setting);
    }

    public void note(String line) {
        notes.accept(line);
    }

    /** Shows the model's licence, downloads it, and returns the pair that sets it; or throws a {@link JobException}. */
    String fetch(Setting<String> setting, HubModel model) {
        note("Taking " + model.title() + " (licence: " + model.licence() + ") from the Hugging Face hub.");
        try {
            Model.read(model.location());
            return setting.key() + "=" + model.location();
        } catch (ModelException e) {
            String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
            throw new JobException(reason + "\n" + model.otherwise(), e);
        }
    }

    private static boolean sets(List<String> pairs, Setting<?> setting) {
        return pairs.stream().anyMatch(pair -> pair.startsWith(setting.key() + "="));
    }
}
