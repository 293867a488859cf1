package io.millrace.tasks.internal.track;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.track.TrackOptions;
import io.millrace.tasks.internal.DetectorTaskType;
import io.millrace.tasks.internal.DetectorTaskType.MinScore;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.ResultJson;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.util.List;
import java.util.Optional;

/** Runs a picture task and writes its answer as JSON. With tracking on, the detector also gives its weak boxes. */
public final class JsonTask<R> implements PictureTask<JsonAnswer> {
    private static final long serialVersionUID = 1L;

    private final PictureTaskType<R> type;
    private final PictureTask<R> task;
    private final MinScore minScore;

    private JsonTask(PictureTaskType<R> type, PictureTask<R> task, MinScore minScore) {
        this.type = type;
        this.task = task;
        this.minScore = minScore;
    }

    /** The task as the settings ask for it, or a {@link io.millrace.tasks.internal.settings.JobException}. */
    public static <R> PictureTask<JsonAnswer> of(PictureTaskType<R> type, Settings settings) {
        if (!(type instanceof DetectorTaskType<?> detector)
                || TrackKeys.ifEnabled(settings).isEmpty()) {
            return new JsonTask<>(type, type.task(settings), fixed(0));
        }
        Optional<Double> given = settings.find(TrackKeys.MIN_SCORE);
        Optional<Setting<Double>> key = detector.minScoreKey(settings);
        double weakest = Math.min(
                TrackOptions.WEAK_SCORE,
                given.or(() -> key.flatMap(settings::find)).orElse(1.0));
        Settings lowered =
                settings.with(key.stream().map(own -> own.key() + "=" + weakest).toList());
        return new JsonTask<>(
                type, type.task(lowered), given.map(JsonTask::fixed).orElseGet(() -> detector.minScore(settings)));
    }

    @Override
    public Class<JsonAnswer> answerType() {
        return JsonAnswer.class;
    }

    @Override
    public List<String> otherModels() {
        return task.otherModels();
    }

    @Override
    public PictureHandler<JsonAnswer> openForPictures(TaskContext context) {
        PictureHandler<R> handler = task.openForPictures(context);
        double startsTrack = minScore.of(context);
        return picture -> handler.prepare(picture).then(answer -> {
            ObjectNode fields = ResultJson.object();
            type.write(answer, fields);
            return new Step.Done<>(new JsonAnswer(fields.toString(), startsTrack));
        });
    }

    private static MinScore fixed(double score) {
        return context -> score;
    }
}
