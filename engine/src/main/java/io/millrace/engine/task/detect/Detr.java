package io.millrace.engine.task.detect;

import io.millrace.engine.Model;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Interpolation;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.task.GraphEvidence;
import io.millrace.engine.internal.task.Probabilities;
import io.millrace.engine.internal.task.TrialRun;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Detection transformers: RT-DETR, D-FINE, DEIM, RF-DETR and DETR itself. Their boxes need no suppression. */
final class Detr implements BuiltInFamily {
    private static final String TARGET_SIZES = "orig_target_sizes";
    private static final ReadyOutputs READY = new ReadyOutputs("boxes", "labels", "scores", null);
    private static final int USUAL_QUERIES = 300;
    private static final int LEAST_PATCH = 14;

    static final Preprocessing INPUT = Preprocessing.of(640, 640, Fit.STRETCH, ChannelOrder.RGB)
            .withInterpolation(Interpolation.ANTIALIASED_BILINEAR)
            .withScale(255);

    @Override
    public String name() {
        return "detr";
    }

    @Override
    public String expects() {
        return "labels, boxes and scores; logits and pred_boxes; dets and labels; or [1, 300, 4 + classes]";
    }

    @Override
    public Match match(Model model) {
        if (isReady(model)) {
            // Other detectors use these names too, after their suppression.
            return GraphEvidence.uses(model, "NonMaxSuppression") ? Match.POSSIBLE : Match.CERTAIN;
        }
        if (DetrLogits.outputs(model).isPresent() || isUltralytics(model)) {
            return Match.CERTAIN;
        }
        return queries(model).isPresent() && !Yolo.describesItself(model) ? Match.POSSIBLE : Match.NO;
    }

    @Override
    public DetectorPlan plan(Model model, DetectorSettings settings) {
        if (isReady(model)) {
            return ready(model, settings);
        }
        return DetrLogits.outputs(model)
                .map(outputs -> outputs.plan(model, settings))
                .orElseGet(() -> ultralytics(model, settings));
    }

    /** By its metadata, by its deformable attention, or by 300 rows that are all fractions and scores. */
    static boolean isUltralytics(Model model) {
        if (model.inputs().size() != 1
                || YoloHead.outputs(model).size() != 1
                || model.outputs().size() != 1) {
            return false;
        }
        if (model.metadata().getOrDefault("head", "").contains("RTDETR")
                || model.metadata().getOrDefault("description", "").matches("(?is)(Ultralytics )?\\S*rt-?detr.*")) {
            return true;
        }
        TensorSpec output = queries(model).orElse(null);
        if (output == null || !YoloTask.exportedFor(model).orElse("detect").equals("detect")) {
            return false;
        }
        if (GraphEvidence.uses(model, "GridSample")) {
            return true;
        }
        if (output.shape()[1] != USUAL_QUERIES || output.shape()[2] == 6 || !Preprocessing.takesOnePicture(model)) {
            return false;
        }
        Tensor values = TrialRun.output(model, ultralyticsInput(model).forModel(model), output.name());
        return IntStream.range(0, values.count()).allMatch(i -> Probabilities.holds(values.getDouble(i)));
    }

    /** The one output, if it has a row of at least five values for each of a few hundred queries. */
    private static Optional<TensorSpec> queries(Model model) {
        return OutputMatrix.find(model, -1, -1, -1)
                .filter(output -> model.outputs().size() == 1 && output.shape()[2] > 4)
                .filter(output -> output.shape()[1] < 0 || (output.shape()[1] % 100 == 0 && output.shape()[1] <= 900));
    }

    private static boolean isReady(Model model) {
        return OutputMatrix.named(model, READY.boxes())
                        .filter(boxes -> OutputMatrix.fits(boxes, 1, -1, 4))
                        .isPresent()
                && Stream.of(READY.classes(), READY.scores()).allMatch(name -> OutputMatrix.named(model, name)
                        .filter(output -> OutputMatrix.fits(output, 1, -1))
                        .isPresent());
    }

    /** The makers' own exports. Told that the picture has the input's size, they give boxes in the input's pixels. */
    private static DetectorPlan ready(Model model, DetectorSettings settings) {
        Preprocessing input = (hasPatchEmbedding(model) ? INPUT.withImageNetStatistics() : INPUT)
                .forModel(model, settings.overrides());
        boolean takesSize = model.inputs().stream().anyMatch(spec -> spec.name().equals(TARGET_SIZES));
        if (takesSize && input.fit().varies()) {
            throw model.refusal("it needs an input of one size; use the fit 'stretch' or 'letterbox'");
        }
        int classes = classCount(model);
        return new DetectorPlan(
                model,
                input,
                takesSize
                        ? Map.of(TARGET_SIZES, Tensor.of(new long[] {input.width(), input.height()}, 1, 2))
                        : Map.of(),
                settings.suppression(Suppression.none(0.4)),
                ClassNames.of(model, settings.labels(model, Coco.namesFor(classes)), 0, classes),
                (outputs, placement, minScore) ->
                        YoloLayout.inPixels(READY.read(outputs, (boxes, row) -> boxes.corners(row, 0)), placement));
    }

    /** Its rows are centre and size in fractions, and then the class scores, or in later releases a score and a class. */
    private static DetectorPlan ultralytics(Model model, DetectorSettings settings) {
        Preprocessing input = ultralyticsInput(model).forModel(model, settings.overrides());
        String name = model.outputs().get(0).name();
        long declared = model.outputs().get(0).shape()[2];
        int width = declared > 0
                ? (int) declared
                : TrialRun.output(model, input, name).length(2);
        int named = model.labels().size();
        boolean ready = width == 6 && ((named > 0 && named != 2) || holdsClassIds(model, input, name));
        int classes = !ready ? width - 4 : named > 0 ? named : ClassNames.UNKNOWN_COUNT;
        return new DetectorPlan(
                model,
                input,
                settings.suppression(Suppression.none(Yolo.USUAL.minScore())),
                ClassNames.of(model, settings.labels(model, List.of()), 0, classes),
                (outputs, placement, minScore) -> {
                    OutputMatrix rows = new OutputMatrix(outputs, name);
                    IntFunction<Box> box = row -> rows.centreAndSize(row).scaled(placement.width(), placement.height());
                    return ready ? YoloLayout.ready(rows, minScore, box) : YoloLayout.rows(rows, 4, 0, minScore, box);
                });
    }

    private static Preprocessing ultralyticsInput(Model model) {
        return Yolo.preprocessing(model).withFit(Fit.STRETCH);
    }

    private static boolean holdsClassIds(Model model, Preprocessing input, String name) {
        return new OutputMatrix(TrialRun.output(model, input, name))
                .column(5, 0).stream().allMatch(value -> value == Math.rint(value));
    }

    /** DEIMv2's larger models have a DINOv3 backbone, which wants ImageNet's statistics. Its first layer shows it. */
    private static boolean hasPatchEmbedding(Model model) {
        return model.graph().nodes().stream()
                .anyMatch(node -> node.op().equals("Conv") && node.integers("strides", 1)[0] >= LEAST_PATCH);
    }

    /** The graph takes the best of queries times classes, and divides each index by the number of classes. */
    private static int classCount(Model model) {
        Graph graph = model.graph();
        Map<String, Node> producers = graph.producers();
        int classes = ClassNames.UNKNOWN_COUNT;
        for (Node node : graph.nodes()) {
            Node dividend = producers.get(node.input(0));
            Tensor divisor = graph.constants().get(node.input(1));
            if (Set.of("Div", "Mod").contains(node.op())
                    && dividend != null
                    && dividend.op().equals("TopK")
                    && divisor != null
                    && divisor.count() == 1) {
                classes = (int) divisor.getDouble(0);
            }
        }
        return classes;
    }
}
