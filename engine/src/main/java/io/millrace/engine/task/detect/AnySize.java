package io.millrace.engine.task.detect;

import io.millrace.engine.Model;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.pass.shape.DynamicPictureSize;
import io.millrace.engine.internal.pass.shape.ShapeHint;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Optional;

/** Finds a form of a detector that can be run on a window of its input, and gives the same answers on the whole. */
final class AnySize {
    private AnySize() {}

    /** Empty for a family that resizes or attends to the whole picture, and for a graph whose size cannot be freed. */
    static Optional<DetectorPlan> of(BuiltInFamily family, DetectorPlan plan) {
        Model model = plan.model();
        if (!(family instanceof Yolo || family instanceof YoloX || family instanceof YuNet)
                || YoloHead.selects(model)
                || YoloPipelines.isCoreMl(model)
                || plan.preprocessing().width() % SearchWindow.STRIDE != 0
                || plan.preprocessing().height() % SearchWindow.STRIDE != 0) {
            return Optional.empty();
        }
        if (!YoloRewrites.hasFixedSize(model)) {
            return Optional.of(plan);
        }
        return family instanceof Yolo ? YoloRewrites.anySize(plan) : freed(plan);
    }

    private static Optional<DetectorPlan> freed(DetectorPlan plan) {
        Graph graph = plan.model().graph();
        Graph open = graph.withOutputs(graph.outputs().stream()
                .map(output -> new TensorSpec(output.name(), output.type(), null))
                .toList());
        return DynamicPictureSize.apply(open, SearchWindow.STRIDE, plan.otherInputs())
                .map(freed -> ShapeHint.attach(freed, plan.preprocessing().shape()))
                .map(freed -> new DetectorPlan(
                        plan.model().rewritten("any size", freed),
                        plan.preprocessing(),
                        plan.otherInputs(),
                        plan.suppression(),
                        plan.names(),
                        plan.decoder()));
    }
}
