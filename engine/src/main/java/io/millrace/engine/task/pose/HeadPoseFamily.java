package io.millrace.engine.task.pose;

import io.millrace.engine.Model;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.task.GraphEvidence;
import io.millrace.engine.internal.task.ModelFamily;
import io.millrace.engine.task.classify.ClassifyTask;
import io.millrace.engine.tensor.Tensor;
import java.util.List;
import java.util.Map;

/** One kind of head-pose model. A new kind is a class like this and an entry in {@link HeadPoseTask}'s list. */
interface HeadPoseFamily extends ModelFamily {
    /** What a model says of one face. The rotation is empty unless it gives a matrix. */
    record Orientation(Angles angles, List<Double> rotation) {}

    Preprocessing preprocessing();

    Orientation read(Map<String, Tensor> outputs);

    /** Whether each face is also run mirrored, and the two answers are averaged. */
    default boolean averagesWithMirrorImage() {
        return false;
    }

    /** What is added on each side of a face's box, as a fraction of its size, unless the user says otherwise. */
    default double margin() {
        return 0.1;
    }

    /** The part of the picture that the model sees. A square keeps the face's proportions, whatever the detector. */
    default Box crop(Box face, double margin) {
        double side = Math.max(face.width(), face.height()) * (1 + 2 * margin);
        return Box.around(face.centreX(), face.centreY(), side, side);
    }

    /** The model's input for a crop. Where that reaches past an edge, the edge's pixels are repeated. */
    default Tensor input(Preprocessing preprocessing, Picture picture, Box crop) {
        return preprocessing.apply(picture, crop).tensor();
    }

    /** How a model matches a family that has one output of one of these shapes, and an input of its usual size. */
    default Match matchByShape(Model model, List<long[]> shapes) {
        if (model.outputs().size() != 1
                || shapes.stream().noneMatch(model.outputs().get(0)::accepts)) {
            return Match.NO;
        }
        // A classifier of three or six classes has the same shapes.
        if (GraphEvidence.endsInProbabilities(model, model.outputs().get(0).name())
                || ClassifyTask.familyOf(model).isPresent()) {
            return Match.NO;
        }
        int side = preprocessing().width();
        boolean usual = model.inputs().stream()
                .anyMatch(input -> input.accepts(1, 3, side, side) || input.accepts(1, side, side, 3));
        return usual ? Match.CERTAIN : Match.POSSIBLE;
    }
}
