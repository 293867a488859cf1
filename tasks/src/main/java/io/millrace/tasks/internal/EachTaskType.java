package io.millrace.tasks.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.Model;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.task.detect.Trackable;
import io.millrace.engine.task.each.Attributed;
import io.millrace.engine.task.each.CropAnswer;
import io.millrace.engine.task.each.EachTask;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A task that finds objects, followed by one entry of {@code each}. Several entries nest.
 *
 * @param entry the entry's name, under which its answer appears in an object's {@code attributes}
 */
record EachTaskType<R extends Trackable, A>(DetectorTaskType<R> first, String entry, PictureTaskType<A> second)
        implements DetectorTaskType<Attributed<R, A>> {
    private static final String ATTRIBUTES = "attributes";
    private static final int MAX_CAPTIONS = 3;

    @Override
    public String name() {
        return first.name();
    }

    @Override
    public List<Setting<?>> ownSettings() {
        return first.ownSettings();
    }

    @Override
    public EachTask<R, A> task(Settings settings) {
        Settings own = EachKeys.entry(settings, entry);
        return EachTask.of(first.task(settings), own.get(ModelKeys.MODEL), second.task(own))
                .withClasses(own.find(EachKeys.CLASSES).orElse(List.of()))
                .withMaxCrops(own.get(EachKeys.MAX_CROPS));
    }

    @Override
    public MinScore minScore(Settings settings) {
        return first.minScore(settings);
    }

    @Override
    public Optional<Setting<Double>> minScoreKey(Settings settings) {
        return first.minScoreKey(settings);
    }

    @Override
    public Optional<String> familyOf(Model model) {
        return first.familyOf(model);
    }

    @Override
    public void write(Attributed<R, A> answer, ObjectNode result) {
        first.write(answer.objects(), result);
        for (CropAnswer<A> attribute : answer.attributes()) {
            ObjectNode fields = objects(result)
                    .get(attribute.index())
                    .withObjectProperty(ATTRIBUTES)
                    .putObject(entry);
            second.write(attribute.answer(), fields);
            fields.remove(List.of("width", "height"));
        }
    }

    @Override
    public String summary(JsonNode result) {
        return first.summary(result) + "; " + entry + ": "
                + objects(result)
                        .valueStream()
                        .map(object -> object.path(ATTRIBUTES).path(entry))
                        .filter(JsonNode::isObject)
                        .map(attribute -> "[" + second.summary(attribute) + "]")
                        .collect(Collectors.joining(" "));
    }

    /** An answer with boxes is drawn as its own task draws it. Any other is written inside the object's box. */
    @Override
    public Drawing drawOn(Drawing drawing, JsonNode result) {
        first.drawOn(drawing, result);
        for (JsonNode object : objects(result)) {
            JsonNode attribute = object.path(ATTRIBUTES).path(entry);
            if (attribute.isObject() && second instanceof DetectorTaskType<?> boxes) {
                boxes.drawOn(drawing, attribute);
            } else if (attribute.isObject()) {
                Box box = ResultJson.read(object.path("box"), Box.class);
                List<String> lines = List.of(second.summary(attribute).split(", ", -1));
                int count = Math.min(MAX_CAPTIONS, lines.size());
                for (int i = 0; i < count; i++) {
                    drawing.caption(box, MAX_CAPTIONS * captionedBefore() + count - 1 - i, lines.get(i), 0xffffff);
                }
            }
        }
        return drawing;
    }

    @Override
    public void measureDrift(Attributed<R, A> original, Attributed<R, A> quantised, Drift drift) {
        first.measureDrift(original.objects(), quantised.objects(), drift);
    }

    /** The earlier entries that have written inside the boxes. */
    private int captionedBefore() {
        return first instanceof EachTaskType<?, ?> earlier
                ? earlier.captionedBefore() + (earlier.second instanceof DetectorTaskType ? 0 : 1)
                : 0;
    }

    private static JsonNode objects(JsonNode result) {
        return result.path(result.has("detections") ? "detections" : "faces");
    }
}
