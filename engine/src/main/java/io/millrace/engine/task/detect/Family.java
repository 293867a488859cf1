package io.millrace.engine.task.detect;

import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.image.Placement;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.task.ModelFamily;
import io.millrace.engine.tensor.Tensor;
import java.util.List;
import java.util.Map;

/** One kind of detector. A new kind is a class like this and an entry in {@link #ALL}. */
interface Family extends ModelFamily {
    List<Family> ALL = List.of(new Yolo(), new Ssd(), new DetectionOutput(), new UltraFace(), new YuNet());

    /** Reads one run's outputs. It may leave out the candidates that do not exceed the score. */
    interface Reader {
        List<Candidate> read(Map<String, Tensor> outputs, Placement input, double minScore);
    }

    /**
     * How one model is run and read.
     *
     * @param model the model to load, which the family may have rewritten
     * @param otherInputs what it takes beside the picture
     */
    record Plan(
            Model model,
            Preprocessing preprocessing,
            Map<String, Tensor> otherInputs,
            Selection selection,
            ClassNames names,
            Reader reader) {
        Plan(Model model, Preprocessing preprocessing, Selection selection, ClassNames names, Reader reader) {
            this(model, preprocessing, Map.of(), selection, names, reader);
        }
    }

    /** The plan for a model that matches, or a {@link ModelException}. */
    Plan plan(Model model, Settings settings);
}
