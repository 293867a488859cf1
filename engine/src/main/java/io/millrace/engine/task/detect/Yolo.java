package io.millrace.engine.task.detect;

import io.millrace.engine.Model;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.task.GraphEvidence;
import io.millrace.engine.internal.task.ModelFamily;
import io.millrace.engine.tensor.TensorSpec;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Ultralytics' exports from v5 on, and models with the same output. */
final class Yolo implements BuiltInFamily {
    static final String NAME = "yolo";
    static final Suppression USUAL = new Suppression(0.25, 0.7, false, Suppression.USUAL_MAX);

    /** The defaults of YOLOv5's and YOLOv7's own {@code detect.py}. */
    private static final Suppression V5 = new Suppression(0.25, 0.45, false, 1000);

    private static final int USUAL_SIZE = 640;

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public String expects() {
        return "[1, 4 + classes, cells], [1, boxes, 5 + classes] or [1, boxes, 6], with decoded boxes";
    }

    @Override
    public Match match(Model model) {
        if (YoloPipelines.isCoreMl(model) || YoloPipelines.isTensorFlow(model)) {
            return Match.CERTAIN;
        }
        List<TensorSpec> heads = YoloHead.outputs(model);
        if (heads.size() != 1
                || model.inputs().size() != 1
                || !Set.of(4, -1).contains(model.inputs().get(0).rank())
                || OutputMatrix.find(model, -1, -1, 1, 4).isPresent()
                || GraphEvidence.isUndecoded(model, heads.get(0).name())
                || Detr.isUltralytics(model)
                || YoloX.isCertain(model)) {
            return Match.NO;
        }
        if (describesItself(model)) {
            return Match.CERTAIN;
        }
        long[] shape = heads.get(0).shape();
        // A transformer's width is a multiple of 64. A count of cells is one of 21 (16 + 4 + 1), or of 85 with four
        // levels.
        boolean cells = shape[2] % 64 != 0 || shape[2] % 21 == 0 || shape[2] % 85 == 0;
        boolean columns = shape[1] > 4 && (shape[2] < 0 || (shape[1] < shape[2] && cells));
        // One box for each cell, in rows, is also the output of YOLOv6, YOLOX and others, which want other pixels.
        boolean threeAnchors = shape[1] % 9 == 0 && !YoloX.hasRowPerCell(model);
        // Ultralytics decodes no box with an exponential.
        boolean ready = shape[2] == 6 && !GraphEvidence.uses(model, "Exp");
        boolean labelled = !model.labels().isEmpty()
                && (shape[2] == 4 + model.labels().size()
                        || shape[2] == 5 + model.labels().size());
        return columns || threeAnchors || ready || labelled ? Match.CERTAIN : Match.POSSIBLE;
    }

    @Override
    public DetectorPlan plan(Model model, DetectorSettings settings) {
        return settings.overrides().fit() == Fit.RECTANGLE && YoloRewrites.hasFixedSize(model)
                ? YoloRewrites.rectangle(plan(model, settings.withFit(Fit.LETTERBOX), YoloTask.DETECT))
                : plan(model, settings, YoloTask.DETECT);
    }

    /** The plan for the graph as it was exported. */
    static DetectorPlan plan(Model model, DetectorSettings settings, YoloTask task) {
        Preprocessing input = settings.inStepsOf32(model, preprocessing(model));
        if (task == YoloTask.DETECT && YoloPipelines.isCoreMl(model)) {
            return YoloPipelines.coreMl(model, input, settings);
        }
        if (task == YoloTask.DETECT && YoloPipelines.isTensorFlow(model)) {
            return YoloPipelines.tensorFlow(model, input, settings);
        }
        if (YoloHead.outputs(model).size() != 1) {
            throw ModelFamily.misfit(model, NAME, "it gives " + model.outputs());
        }
        List<String> labels = settings.labels(model, List.of());
        YoloHead head = YoloHead.of(model, task, input, labels);
        String name = YoloHead.outputs(model).get(0).name();
        Suppression usual =
                switch (head.layout()) {
                    case READY -> Suppression.none(USUAL.minScore());
                    case ROWS_WITH_OBJECTNESS -> V5;
                    case COLUMNS, ROWS -> USUAL;
                };
        return new DetectorPlan(
                model,
                input,
                settings.suppression(usual),
                ClassNames.of(model, labels, 0, head.classes()),
                (outputs, placement, minScore) -> {
                    OutputMatrix output = new OutputMatrix(outputs, name);
                    // An oriented box keeps its centre and size when it is ready.
                    List<Candidate> candidates = task == YoloTask.OBB && head.layout() == YoloLayout.READY
                            ? YoloLayout.ready(output, minScore, output::centreAndSize)
                            : head.layout().read(output, head.extras(), minScore);
                    return YoloLayout.inPixels(candidates, placement);
                });
    }

    /** Whether the metadata is that of Ultralytics' or YOLOv5's exporter. */
    static boolean describesItself(Model model) {
        return model.metadata().containsKey("stride")
                || YoloTask.exportedFor(model).isPresent();
    }

    /** The whole numbers under a key of the metadata, such as {@code [640, 640]}. */
    static List<Integer> numbers(Model model, String key) {
        return Pattern.compile("[1-9]\\d{0,3}")
                .matcher(model.metadata().getOrDefault(key, ""))
                .results()
                .map(MatchResult::group)
                .map(Integer::valueOf)
                .toList();
    }

    static Preprocessing preprocessing(Model model) {
        List<Integer> trained = numbers(model, "imgsz");
        int height = trained.isEmpty() ? USUAL_SIZE : trained.get(0);
        int width = trained.isEmpty() ? USUAL_SIZE : trained.get(trained.size() - 1);
        return Preprocessing.of(width, height, Fit.LETTERBOX, ChannelOrder.RGB).withScale(255);
    }
}
