package io.millrace.engine.task.detect;

import io.millrace.engine.Model;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Placement;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.tensor.Tensor;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * A kind of detector that Millrace does not know, for {@link DetectTask.Builder#family(DetectorFamily)}. It says how
 * to read the outputs. The task adds the letterbox, suppression, labels and the way back to the picture's pixels, and
 * refuses a model whose scores are not from 0 to 1. An instance travels in the job graph.
 */
public interface DetectorFamily extends Serializable {
    /** The name in messages. */
    String name();

    /**
     * Reads one run's outputs. It may leave out the candidates that do not exceed the score.
     *
     * @param input the size of the model's input, whose pixels the boxes must be in
     * @throws RecordException if the outputs cannot be read
     */
    List<Candidate> decode(Map<String, Tensor> outputs, Placement input, double minScore);

    /** How the input is made. A model's fixed size and layout win. The default is YOLO's letterbox. */
    default Preprocessing preprocessing() {
        return Preprocessing.of(640, 640, Fit.LETTERBOX, ChannelOrder.RGB).withScale(255);
    }

    /** The number of classes, if the model shows it. A list of labels of another length is then refused. */
    default OptionalInt classCount(Model model) {
        return OptionalInt.empty();
    }

    /** The default of {@link DetectTask.Builder#minScore}. */
    default double minScore() {
        return 0.25;
    }

    /** The default of {@link DetectTask.Builder#iou}. 1 turns suppression off. */
    default double iou() {
        return 0.45;
    }

    /** Whether a box also suppresses those of other classes. */
    default boolean isClassAgnostic() {
        return false;
    }
}
