package io.millrace.jobs.internal.task;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.task.Task;
import io.millrace.engine.task.anomaly.Anomaly;
import io.millrace.engine.task.anomaly.AnomalyTask;
import io.millrace.engine.task.anomaly.Region;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.util.List;

/** Flaws in pictures. */
record AnomalyKind() implements PictureKind<Anomaly> {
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
    public Task<Anomaly> task(Settings settings) {
        AnomalyTask.Builder task = AnomalyTask.builder().preprocessing(PictureKeys.preprocessing(settings));
        settings.give(PictureKeys.FAMILY, task::family);
        settings.give(CROP, task::crop);
        return task.build();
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
}
