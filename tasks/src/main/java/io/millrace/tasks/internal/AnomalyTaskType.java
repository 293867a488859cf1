package io.millrace.tasks.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.Model;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Picture;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.anomaly.Anomaly;
import io.millrace.engine.task.anomaly.AnomalyTask;
import io.millrace.engine.task.anomaly.Region;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.util.List;
import java.util.Optional;

/** Flaws in pictures. */
record AnomalyTaskType() implements PictureTaskType<Anomaly> {
    private static final Setting<Double> CROP = Setting.optional(
            "anomaly.crop",
            ValueType.number(0, 1),
            "the model's",
            "The share of each side that a centre crop keeps, for an export that does not record its own.");

    @Override
    public String name() {
        return "anomaly";
    }

    @Override
    public List<Setting<?>> ownSettings() {
        return List.of(CROP);
    }

    @Override
    public AnomalyTask task(Settings settings) {
        AnomalyTask.Builder task = AnomalyTask.builder().preprocessing(PictureKeys.preprocessing(settings));
        settings.give(PictureKeys.FAMILY, task::family);
        settings.give(CROP, task::crop);
        return task.build();
    }

    @Override
    public Optional<String> familyOf(Model model) {
        return AnomalyTask.familyOf(model);
    }

    @Override
    public void write(Anomaly answer, ObjectNode result) {
        ArrayNode regions = result.put("width", answer.width())
                .put("height", answer.height())
                .put("anomalous", answer.anomalous())
                .put("score", ResultJson.score(answer.score()))
                .put("rawScore", (float) answer.rawScore())
                .putArray("regions");
        for (Region region : answer.regions()) {
            ResultJson.putBox(regions.addObject(), region.box()).put("score", ResultJson.score(region.score()));
        }
    }

    @Override
    public String summary(JsonNode result) {
        return (result.path("anomalous").asBoolean() ? "anomalous" : "normal") + ", score " + result.path("score")
                + ", regions: " + result.path("regions").size();
    }

    /** No result holds the heat map, so the painter runs the model again. */
    @Override
    public Painter painter(TaskSetup setup) {
        Predictor<Drawing> heatMaps = setup.open(task(setup.settings()).heatMaps());
        return new Painter() {
            @Override
            public Drawing draw(Picture picture, JsonNode result) {
                return heatMaps.predictPicture(picture);
            }

            @Override
            public void close() {
                heatMaps.close();
            }
        };
    }

    @Override
    public void measureDrift(Anomaly original, Anomaly quantised, Drift drift) {
        drift.count("verdicts changed", original.anomalous() == quantised.anomalous() ? 0 : 1);
        drift.change("change of score", quantised.score() - original.score());
    }
}
