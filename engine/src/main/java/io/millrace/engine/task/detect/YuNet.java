package io.millrace.engine.task.detect;

import io.millrace.engine.Model;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Placement;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.task.Probabilities;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The YuNet face detector, from its 2023 release on. Its landmarks are not read. */
final class YuNet implements BuiltInFamily {
    private static final Suppression USUAL = new Suppression(0.6, 0.3, true, 750);
    private static final List<Integer> STRIDES = List.of(8, 16, 32);

    @Override
    public String name() {
        return "yunet";
    }

    @Override
    public String expects() {
        return "cls_8, obj_8 and bbox_8, and the same for 16 and 32";
    }

    @Override
    public Match match(Model model) {
        List<String> names = model.outputs().stream().map(TensorSpec::name).toList();
        boolean all = STRIDES.stream()
                .allMatch(stride -> names.containsAll(List.of("cls_" + stride, "obj_" + stride, "bbox_" + stride)));
        return all ? Match.CERTAIN : Match.NO;
    }

    @Override
    public DetectorPlan plan(Model model, DetectorSettings settings) {
        return new DetectorPlan(
                model,
                settings.inStepsOf32(model, Preprocessing.of(640, 640, Fit.RECTANGLE, ChannelOrder.BGR)),
                settings.suppression(USUAL),
                ClassNames.of(model, settings.labels(model, List.of("face")), 0, 1),
                YuNet::read);
    }

    private static List<Candidate> read(Map<String, Tensor> outputs, Placement input, double minScore) {
        List<Candidate> candidates = new ArrayList<>();
        for (int stride : STRIDES) {
            OutputMatrix classes = new OutputMatrix(outputs, "cls_" + stride);
            OutputMatrix objects = new OutputMatrix(outputs, "obj_" + stride);
            OutputMatrix boxes = new OutputMatrix(outputs, "bbox_" + stride);
            int columns = input.width() / stride;
            for (int cell = 0; cell < boxes.count(); cell++) {
                double score = Math.sqrt(
                        Probabilities.checked(classes.get(cell, 0)) * Probabilities.checked(objects.get(cell, 0)));
                if (score > minScore) {
                    int row = cell / columns;
                    Box inCells = Box.around(
                            cell % columns + boxes.get(cell, 0),
                            row + boxes.get(cell, 1),
                            Math.exp(boxes.get(cell, 2)),
                            Math.exp(boxes.get(cell, 3)));
                    candidates.add(new Candidate(0, score, inCells.scaled(stride, stride)));
                }
            }
        }
        return candidates;
    }
}
