package io.millrace.engine.task.pose;

import io.millrace.engine.Engine;
import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.task.Step;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A loaded head-pose model, which runs on the crop of one face. */
record HeadPoseEstimator(Engine engine, HeadPoseFamily family, Preprocessing preprocessing, double margin) {
    /** A picture that is nothing but a face, and so is taken with no margin. */
    Step<Face> ofWhole(Picture picture) {
        return estimate(picture, picture.bounds(), 1, picture.bounds());
    }

    Step<Face> of(Picture picture, Box face, double score) {
        return estimate(picture, face, score, family.crop(face, margin));
    }

    private Step<Face> estimate(Picture picture, Box face, double score, Box crop) {
        return new Step.Run<>(
                engine, inputs(picture, crop), outputs -> new Step.Done<>(face(face, score, read(outputs))));
    }

    private List<Map<String, Tensor>> inputs(Picture picture, Box crop) {
        if (!family.averagesWithMirrorImage()) {
            return List.of(input(picture, crop));
        }
        Box opposite = new Box(picture.width() - crop.x2(), crop.y1(), picture.width() - crop.x1(), crop.y2());
        return List.of(input(picture, crop), input(picture.mirrored(), opposite));
    }

    private Map<String, Tensor> input(Picture picture, Box crop) {
        return Map.of(engine.inputs().get(0).name(), family.input(preprocessing, picture, crop));
    }

    private HeadPoseFamily.Orientation read(List<Map<String, Tensor>> outputs) {
        HeadPoseFamily.Orientation plain = family.read(outputs.get(0));
        return outputs.size() == 1
                ? plain
                : new HeadPoseFamily.Orientation(
                        plain.angles()
                                .averagedWithMirrored(
                                        family.read(outputs.get(1)).angles()),
                        List.of());
    }

    private static Face face(Box box, double score, HeadPoseFamily.Orientation orientation) {
        Angles angles = orientation.angles();
        if (!Double.isFinite(angles.yaw() + angles.pitch() + angles.roll())) {
            throw new RecordException(FailureKind.INFERENCE, "the pose model's answer for a face is not a rotation");
        }
        return new Face(
                box, score, angles.yaw(), angles.pitch(), angles.roll(), new ArrayList<>(orientation.rotation()));
    }
}
