package io.millrace.engine.task.detect;

import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.pass.shape.DynamicPictureSize;
import io.millrace.engine.internal.pass.shape.ShapeHint;
import io.millrace.engine.internal.pass.speed.SparseBoxes;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;
import java.util.Optional;

/** Changes to a YOLO graph that alter its inputs and outputs, and so belong to the task that reads them. */
final class YoloRewrites {
    private static final int STRIDE = 32;

    private YoloRewrites() {}

    static boolean hasFixedSize(Model model) {
        return Arrays.stream(Preprocessing.pictureInput(model).shape()).skip(1).allMatch(length -> length > 0);
    }

    /** Boxes only where a score passes, or the plan as it is if the graph has another head. */
    static DetectorPlan sparse(DetectorPlan plan) {
        String rewrite =
                "sparse boxes, tried at " + Arrays.toString(plan.preprocessing().shape());
        return sparseGraph(plan)
                .map(graph -> ShapeHint.attach(graph, plan.preprocessing().shape()))
                .map(graph -> with(plan, plan.model().rewritten(rewrite, graph), plan.preprocessing()))
                .orElse(plan);
    }

    /** A plan for rectangles, from one for the fixed size of an export, or a {@link ModelException}. */
    static DetectorPlan rectangle(DetectorPlan fixed) {
        Model model = fixed.model();
        Model freed = anySize(fixed)
                .map(DetectorPlan::model)
                .orElseThrow(
                        () -> model.refusal("the fit 'rectangle' needs a graph that takes any size, and this one's "
                                + "cannot be freed; export it with dynamic=True and without nms, or use 'letterbox'"));
        Preprocessing rectangle =
                fixed.preprocessing().forModel(freed, Preprocessing.Overrides.NONE.withFit(Fit.RECTANGLE));
        return with(fixed, freed, rectangle);
    }

    /** The same plan on a graph that takes any size, from one for the fixed size of an export. */
    static Optional<DetectorPlan> anySize(DetectorPlan fixed) {
        return sparseGraph(fixed)
                .flatMap(graph -> DynamicPictureSize.apply(graph, STRIDE, SparseBoxes.inputs(1)))
                .map(graph -> ShapeHint.attach(graph, fixed.preprocessing().shape()))
                .map(graph -> with(fixed, fixed.model().rewritten("any size", graph), fixed.preprocessing()));
    }

    private static Optional<Graph> sparseGraph(DetectorPlan plan) {
        TensorSpec picture = Preprocessing.pictureInput(plan.model());
        return SparseBoxes.apply(
                plan.model().graph(),
                TensorSpec.of(
                        picture.name(), picture.type(), plan.preprocessing().shape()));
    }

    private static DetectorPlan with(DetectorPlan plan, Model model, Preprocessing preprocessing) {
        return new DetectorPlan(
                model,
                preprocessing,
                SparseBoxes.inputs(plan.suppression().minScore()),
                plan.suppression(),
                plan.names(),
                plan.decoder());
    }
}
