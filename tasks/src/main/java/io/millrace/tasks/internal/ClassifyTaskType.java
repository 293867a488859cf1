package io.millrace.tasks.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.Model;
import io.millrace.engine.task.classify.Classification;
import io.millrace.engine.task.classify.Classifications;
import io.millrace.engine.task.classify.ClassifyTask;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The most likely classes of a picture. */
record ClassifyTaskType() implements PictureTaskType<Classifications> {
    private static final Setting<Integer> TOP =
            Setting.optional("classify.top", ValueType.wholeNumber(1), "5", "How many classes are given, best first.");
    private static final Setting<Consumer<ClassifyTask.Builder>> LABELS = Setting.optional(
            "classify.labels",
            ValueType.TEXT
                    .list()
                    .<Consumer<ClassifyTask.Builder>>map(names -> task -> task.labels(names))
                    .orAlone(
                            ValueType.FILE.map(file -> task -> task.labels(Path.of(file))),
                            "a list of names, or a file"),
            "the model's",
            "The classes' names, in their order. A file has one on each line, or is YAML or JSON.");
    private static final Setting<String> OUTPUT = Setting.optional(
            "classify.output", ValueType.TEXT, "the only one", "The output to read, for a model that has several.");

    @Override
    public String name() {
        return "classify";
    }

    @Override
    public List<Setting<?>> ownSettings() {
        return List.of(TOP, LABELS, OUTPUT);
    }

    @Override
    public ClassifyTask task(Settings settings) {
        ClassifyTask.Builder task = ClassifyTask.builder().preprocessing(PictureKeys.preprocessing(settings));
        settings.give(PictureKeys.FAMILY, task::family);
        settings.give(TOP, task::top);
        settings.give(LABELS, labels -> labels.accept(task));
        settings.give(OUTPUT, task::output);
        return task.build();
    }

    @Override
    public Optional<String> familyOf(Model model) {
        return ClassifyTask.familyOf(model);
    }

    @Override
    public void write(Classifications answer, ObjectNode result) {
        ArrayNode classes = result.put("width", answer.width())
                .put("height", answer.height())
                .putArray("classes");
        for (Classification found : answer.classes()) {
            classes.addObject()
                    .put("label", found.label())
                    .put("classId", found.classId())
                    .put("score", ResultJson.score(found.score()));
        }
    }

    /** ImageNet's labels list their synonyms after a comma, and only the first is shown. */
    @Override
    public String summary(JsonNode result) {
        return ResultJson.summarise(
                result.path("classes"),
                found -> found.path("label").asText().replaceFirst(",.*", "") + " " + found.path("score"));
    }

    @Override
    public Painter painter(TaskSetup setup) {
        return (picture, result) ->
                ResultJson.read(result, Classifications.class).draw(picture);
    }

    @Override
    public void measureDrift(Classifications original, Classifications quantised, Drift drift) {
        Classification was = original.classes().get(0);
        drift.count(
                "best classes changed",
                was.classId() == quantised.classes().get(0).classId() ? 0 : 1);
        quantised.classes().stream()
                .filter(now -> now.classId() == was.classId())
                .forEach(now -> drift.change("change of the best score", now.score() - was.score()));
    }
}
