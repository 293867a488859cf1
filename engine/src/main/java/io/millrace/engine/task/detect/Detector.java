package io.millrace.engine.task.detect;

import io.millrace.engine.Engine;
import io.millrace.engine.Internal;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Placement;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * A loaded detector for pictures that are decoded already, as the first stage of another task.
 *
 * @hidden
 */
@Internal
public final class Detector {
    private final Engine engine;
    private final String input;
    private final Preprocessing preprocessing;
    private final Map<String, Tensor> otherInputs;
    private final Selection selection;
    private final ClassNames names;
    private final Family.Reader reader;
    private final IntPredicate wanted;

    Detector(TaskContext context, Family.Plan plan, List<String> classes) {
        input = Preprocessing.pictureInput(plan.model()).name();
        preprocessing = plan.preprocessing();
        otherInputs = plan.otherInputs();
        selection = plan.selection();
        names = plan.names();
        reader = plan.reader();
        if (plan.model().inputs().size() > 1 + otherInputs.size()) {
            throw plan.model()
                    .refusal("it takes more than a picture: " + plan.model().inputs());
        }
        wanted = names.filter(classes, plan.model());
        engine = context.load(plan.model());
    }

    public Step<Detections> detect(Picture picture) {
        Preprocessing.Prepared prepared = preprocessing.apply(picture);
        Map<String, Tensor> inputs = new HashMap<>(otherInputs);
        inputs.put(input, prepared.tensor());
        // Only the picture's size is held on to, so that a batch does not keep its pixels.
        Placement placement = prepared.placement();
        Box bounds = picture.bounds();
        return Step.run(engine, inputs, outputs -> interpret(outputs, placement, bounds));
    }

    private Detections interpret(Map<String, Tensor> outputs, Placement placement, Box bounds) {
        Stream<Candidate> candidates = reader.read(outputs, placement, selection.minScore()).stream()
                .filter(candidate -> wanted.test(candidate.classId()));
        List<Detection> detections = new ArrayList<>();
        for (Candidate kept : selection.select(candidates)) {
            Box box = placement.toPicture(kept.box()).intersection(bounds);
            if (box.area() > 0) {
                detections.add(new Detection(names.of(kept.classId()), kept.classId(), kept.score(), box));
            }
        }
        return new Detections((int) bounds.width(), (int) bounds.height(), detections);
    }
}
