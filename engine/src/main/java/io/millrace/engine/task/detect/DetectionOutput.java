package io.millrace.engine.task.detect;

import io.millrace.engine.Model;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Placement;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.runtime.Probe;
import io.millrace.engine.tensor.TensorSpec;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Models that end in the DetectionOutput layer of Caffe and OpenVINO, as most of Intel's detectors do. */
final class DetectionOutput implements BuiltInFamily {
    private static final long[] SHAPE = {1, 1, -1, 7};

    @Override
    public String name() {
        return "detection-output";
    }

    @Override
    public String expects() {
        return "[1, 1, N, 7]";
    }

    @Override
    public Match match(Model model) {
        return OutputMatrix.find(model, SHAPE).isPresent() ? Match.CERTAIN : Match.NO;
    }

    @Override
    public DetectorPlan plan(Model model, DetectorSettings settings) {
        String output = OutputMatrix.find(model, SHAPE).orElseThrow().name();
        String background = model.metadata().getOrDefault("background_label_id", "0");
        boolean shifted = model.metadata().getOrDefault("decrease_label_id", "").matches("(?i)true|1");
        int firstId = background.equals("0") && !shifted ? 1 : 0;
        int all = classCount(model);
        // A background that is neither first nor last keeps its place among the classes.
        boolean spare = background.equals("0") || background.equals(Integer.toString(all - 1));
        int classes = all > 0 && spare ? all - 1 : all;
        return new DetectorPlan(
                model,
                Preprocessing.of(300, 300, Fit.STRETCH, ChannelOrder.BGR).forModel(model, settings.overrides()),
                settings.suppression(Suppression.none(0.5)),
                ClassNames.of(model, settings.labels(model, List.of()), firstId, classes),
                (outputs, placement, minScore) -> read(new OutputMatrix(outputs, output), placement));
    }

    /**
     * With the background. Later versions of the layer do not state it, but the graph that it becomes ranks scores by
     * picture, class and prior.
     */
    private static int classCount(Model model) {
        String stated = model.metadata().getOrDefault("num_classes", "");
        if (stated.matches("\\d{1,6}") && model.format().startsWith("OpenVINO")) {
            return Integer.parseInt(stated);
        }
        if (!model.format().startsWith("OpenVINO")) {
            return ClassNames.UNKNOWN_COUNT;
        }
        Map<String, TensorSpec> specs = Probe.specs(model.graph());
        return model.graph().nodes().stream()
                .filter(node -> node.op().equals("TopK"))
                .map(node -> specs.getOrDefault(node.input(0), TensorSpec.unknown("")))
                .filter(scores -> scores.rank() == 3 && scores.shape()[1] > 1)
                .map(scores -> (int) scores.shape()[1])
                .reduce((earlier, last) -> last)
                .orElse(ClassNames.UNKNOWN_COUNT);
    }

    /** A row is picture, class, score and corners. Picture -1 ends the rows. */
    private static List<Candidate> read(OutputMatrix rows, Placement input) {
        return IntStream.range(0, rows.count())
                .takeWhile(row -> rows.get(row, 0) >= 0)
                .mapToObj(row -> new Candidate(
                        rows.classId(row, 1),
                        rows.get(row, 2),
                        rows.corners(row, 3).scaled(input.width(), input.height())))
                .toList();
    }
}
