package io.millrace.tasks.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.Model;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.internal.demo.HubModels;
import io.millrace.engine.task.pose.Face;
import io.millrace.engine.task.pose.Faces;
import io.millrace.engine.task.pose.HeadPoseTask;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.util.List;
import java.util.Optional;

/** The yaw, pitch and roll of each face in a picture. */
record HeadPoseTaskType() implements DetectorTaskType<Faces> {
    private static final Setting<String> DETECTOR = Setting.optional(
            "detector",
            ValueType.LOCATION,
            "none: the picture is one face",
            "The face detector in front of a head-pose model.");
    private static final Setting<String> DETECTOR_FAMILY = Setting.optional(
            "detector-family",
            ValueType.TEXT,
            "recognised",
            "The face detector's family, where it cannot be recognised.");
    private static final Setting<Double> MIN_SCORE = Setting.optional(
            "head-pose.min-score",
            ValueType.number(0, 1),
            PictureKeys.FROM_FAMILY,
            "The detector's score that a face must exceed.");
    private static final Setting<Integer> MIN_FACE_SIZE = Setting.optional(
            "head-pose.min-face-size",
            ValueType.wholeNumber(0),
            "20",
            "The pixels that a face's shorter side must have. A smaller face is left out, as its angles would be guesses.");
    private static final Setting<Integer> MAX_FACES = Setting.optional(
            "head-pose.max-faces", ValueType.wholeNumber(1), "100", "The most faces of one picture, best score first.");
    private static final Setting<HeadPoseTask.Select> SELECT = Setting.optional(
            "head-pose.select", ValueType.oneOf(HeadPoseTask.Select.class), "all", "Which faces get a pose.");
    private static final Setting<Double> MARGIN = Setting.optional(
            "head-pose.margin",
            ValueType.number(0, 2),
            PictureKeys.FROM_FAMILY,
            "What is added on each side of a face's box, as a fraction of its size.");

    @Override
    public String name() {
        return "head-pose";
    }

    @Override
    public List<Setting<?>> ownSettings() {
        return List.of(DETECTOR, DETECTOR_FAMILY, MIN_SCORE, MIN_FACE_SIZE, MAX_FACES, SELECT, MARGIN);
    }

    @Override
    public HeadPoseTask task(Settings settings) {
        for (Setting<?> setting : List.of(DETECTOR_FAMILY, MIN_SCORE, MARGIN)) {
            // In an entry of each, the detection is the face, and so can have a margin.
            if (settings.isSet(setting)
                    && !settings.isSet(DETECTOR)
                    && !(setting.equals(MARGIN) && settings.isNested())) {
                throw settings.refusal(setting, "needs a detector; without one the whole picture is the face");
            }
        }
        HeadPoseTask.Builder task = HeadPoseTask.builder().preprocessing(PictureKeys.preprocessing(settings));
        settings.give(PictureKeys.FAMILY, task::family);
        settings.give(DETECTOR, task::detector);
        settings.give(DETECTOR_FAMILY, task::detectorFamily);
        settings.give(MIN_SCORE, task::minScore);
        settings.give(MIN_FACE_SIZE, task::minFaceSize);
        settings.give(MAX_FACES, task::maxFaces);
        settings.give(SELECT, task::select);
        settings.give(MARGIN, task::margin);
        return task.build();
    }

    @Override
    public MinScore minScore(Settings settings) {
        return task(settings)::minScore;
    }

    /** A large weak box would push out the one face that is wanted. */
    @Override
    public Optional<Setting<Double>> minScoreKey(Settings settings) {
        return settings.isSet(DETECTOR) && !settings.find(SELECT).equals(Optional.of(HeadPoseTask.Select.LARGEST))
                ? Optional.of(MIN_SCORE)
                : Optional.empty();
    }

    @Override
    public Optional<String> familyOf(Model model) {
        return HeadPoseTask.familyOf(model);
    }

    @Override
    public void write(Faces answer, ObjectNode result) {
        ArrayNode faces = result.put("width", answer.width())
                .put("height", answer.height())
                .putArray("faces");
        for (Face found : answer.faces()) {
            ObjectNode face = ResultJson.putBox(faces.addObject(), found.box())
                    .put("score", ResultJson.score(found.score()))
                    .put("yaw", ResultJson.degrees(found.yaw()))
                    .put("pitch", ResultJson.degrees(found.pitch()))
                    .put("roll", ResultJson.degrees(found.roll()));
            for (int start = 0; start < found.rotation().size(); start += 3) {
                ArrayNode row = face.withArrayProperty("rotation").addArray();
                found.rotation().subList(start, start + 3).forEach(element -> row.add(element.floatValue()));
            }
        }
    }

    @Override
    public String summary(JsonNode result) {
        return ResultJson.summarise(
                result.path("faces"),
                face -> "(yaw " + face.path("yaw") + ", pitch " + face.path("pitch") + ", roll " + face.path("roll")
                        + ")");
    }

    @Override
    public Drawing drawOn(Drawing drawing, JsonNode result) {
        // The JSON nests the matrix by rows, and the drawing needs only the angles.
        JsonNode anglesOnly = result.deepCopy();
        anglesOnly.path("faces").forEach(face -> ((ObjectNode) face).putArray("rotation"));
        return ResultJson.read(anglesOnly, Faces.class).drawOn(drawing);
    }

    /** The face detector is not quantised, so both answers have the same faces. */
    @Override
    public void measureDrift(Faces original, Faces quantised, Drift drift) {
        for (int i = 0; i < original.faces().size(); i++) {
            Face was = original.faces().get(i);
            Face now = quantised.faces().get(i);
            drift.change("change of yaw in degrees", Math.IEEEremainder(now.yaw() - was.yaw(), 360));
            drift.change("change of pitch in degrees", Math.IEEEremainder(now.pitch() - was.pitch(), 360));
            drift.change("change of roll in degrees", Math.IEEEremainder(now.roll() - was.roll(), 360));
        }
    }

    @Override
    public List<String> demoModels(DemoModels models) {
        if (!models.isGiven(ModelKeys.MODEL)) {
            throw new JobException(HubModels.NO_POSE_MODEL);
        }
        try {
            return models.isGiven(DETECTOR) ? List.of() : List.of(models.fetch(DETECTOR, HubModels.FACE_DETECTOR));
        } catch (JobException e) {
            models.note(e.getMessage() + "\nWith no detector, each picture is taken as one face.");
            return List.of();
        }
    }
}
