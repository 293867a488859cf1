package io.millrace.engine.task.detect;

import io.millrace.engine.Model;
import io.millrace.engine.image.Placement;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The YOLO exports that suppress overlaps in a stage of their own, and give the result in several outputs. */
final class YoloPipelines {
    private YoloPipelines() {}

    static boolean isCoreMl(Model model) {
        return model.outputs().stream()
                .map(TensorSpec::name)
                .toList()
                .containsAll(List.of("confidence", "coordinates"));
    }

    /**
     * YOLOv5's TensorFlow.js export: boxes, scores, classes and a count, all unnamed. The Object Detection API's
     * outputs have the same ranks, but its count is a float.
     */
    static boolean isTensorFlow(Model model) {
        List<TensorSpec> outputs = Ssd.unnamedOutputs(model);
        return outputs.size() == 4
                && model.outputs().size() == 4
                && model.inputs().stream().allMatch(input -> input.type().isFloating())
                && OutputMatrix.fits(outputs.get(0), 1, -1, 4)
                && outputs.get(1).type().isFloating()
                && !outputs.get(3).type().isFloating();
    }

    /** Core ML's export takes the two thresholds as inputs. */
    static DetectorPlan coreMl(Model model, Preprocessing input, DetectorSettings settings) {
        Suppression suppression = settings.suppression(Yolo.USUAL);
        Map<String, Double> thresholds =
                Map.of("iouThreshold", suppression.iou(), "confidenceThreshold", suppression.minScore());
        Map<String, Tensor> otherInputs = new HashMap<>();
        for (TensorSpec spec : model.inputs()) {
            Double threshold = thresholds.get(spec.name());
            if (threshold != null) {
                long[] ones = Arrays.stream(spec.shape()).map(length -> 1).toArray();
                otherInputs.put(spec.name(), Tensor.of(new double[] {threshold}, ones));
            }
        }
        return new DetectorPlan(
                model, input, otherInputs, suppression, names(model, settings), YoloPipelines::readCoreMl);
    }

    static DetectorPlan tensorFlow(Model model, Preprocessing input, DetectorSettings settings) {
        List<String> names =
                Ssd.unnamedOutputs(model).stream().map(TensorSpec::name).toList();
        ReadyOutputs ready = new ReadyOutputs(names.get(0), names.get(2), names.get(1), names.get(3));
        return new DetectorPlan(
                model,
                input,
                settings.suppression(Suppression.none(Yolo.USUAL.minScore())),
                names(model, settings),
                (outputs, placement, minScore) ->
                        YoloLayout.inPixels(ready.read(outputs, (boxes, row) -> boxes.corners(row, 0)), placement));
    }

    private static ClassNames names(Model model, DetectorSettings settings) {
        int classes = model.labels().isEmpty()
                ? ClassNames.UNKNOWN_COUNT
                : model.labels().size();
        return ClassNames.of(model, settings.labels(model, List.of()), 0, classes);
    }

    private static List<Candidate> readCoreMl(Map<String, Tensor> outputs, Placement input, double minScore) {
        OutputMatrix scores = new OutputMatrix(outputs, "confidence");
        OutputMatrix boxes = new OutputMatrix(outputs, "coordinates");
        return Candidate.ofBestClasses(
                scores, 0, 0, minScore, row -> boxes.centreAndSize(row).scaled(input.width(), input.height()));
    }
}
