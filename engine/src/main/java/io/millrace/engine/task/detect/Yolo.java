package io.millrace.engine.task.detect;

import io.millrace.engine.Model;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Placement;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Ultralytics' detection exports from v5 on, and models with the same output. */
final class Yolo implements Family {
    private static final Selection USUAL = new Selection(0.25, 0.7, false, 300);
    private static final int USUAL_SIZE = 640;
    private static final Map<String, String> OTHER_TASKS =
            Map.of("segment", "a segment", "pose", "a pose", "obb", "an oriented-box (obb)", "classify", "a classify");

    @Override
    public String name() {
        return "yolo";
    }

    @Override
    public String expects() {
        return "[1, 4 + classes, cells], [1, boxes, 5 + classes] or [1, boxes, 6]";
    }

    @Override
    public Match match(Model model) {
        if (otherTask(model).isPresent() || isPipeline(model)) {
            return Match.CERTAIN;
        }
        List<TensorSpec> heads = heads(model);
        if (heads.size() != 1
                || model.inputs().size() != 1
                || !Set.of(4, -1).contains(model.inputs().get(0).rank())
                || Rows.find(model, -1, -1, 1, 4).isPresent()) {
            return Match.NO;
        }
        // One box for each cell, in rows, is also the output of YOLOX, whose boxes mean something else.
        long[] shape = heads.get(0).shape();
        boolean describesItself = !model.labels().isEmpty() || model.metadata().containsKey("stride");
        // A transformer's width is a multiple of 64. A count of cells is one of 21 (16 + 4 + 1), or of 85 with four
        // levels.
        boolean cells = shape[2] % 64 != 0 || shape[2] % 21 == 0 || shape[2] % 85 == 0;
        boolean columns = shape[1] > 4 && (shape[2] < 0 || (shape[1] < shape[2] && cells));
        boolean threeAnchors = shape[1] % 9 == 0;
        return describesItself || columns || threeAnchors || shape[2] == 6 ? Match.CERTAIN : Match.POSSIBLE;
    }

    @Override
    public Plan plan(Model model, Settings settings) {
        return settings.overrides().fit() == Fit.RECTANGLE && YoloRewrites.hasFixedSize(model)
                ? YoloRewrites.rectangle(planAsExported(model, settings.withFit(Fit.LETTERBOX)))
                : planAsExported(model, settings);
    }

    private static Plan planAsExported(Model model, Settings settings) {
        otherTask(model).ifPresent(task -> {
            throw model.refusal("this is " + task + " export; only YOLO's detection exports are read");
        });
        Preprocessing input = settings.inStepsOf32(model, preprocessing(model));
        List<String> labels = settings.labels(model, List.of());
        if (isPipeline(model)) {
            return pipeline(model, input, settings.selection(USUAL), labels);
        }
        TensorSpec output = heads(model).get(0);
        YoloHead head = YoloHead.of(model, output, input, labels);
        YoloOutput layout = head.layout();
        String name = output.name();
        return new Plan(
                model,
                input,
                settings.selection(layout == YoloOutput.READY ? Selection.ofReadyBoxes(USUAL.minScore()) : USUAL),
                ClassNames.of(model, labels, 0, head.classes()),
                (outputs, placement, minScore) -> layout.read(new Rows(outputs, name), placement, minScore));
    }

    private static Preprocessing preprocessing(Model model) {
        List<Integer> trained = Pattern.compile("[1-9]\\d{1,3}")
                .matcher(model.metadata().getOrDefault("imgsz", ""))
                .results()
                .map(MatchResult::group)
                .map(Integer::valueOf)
                .toList();
        int height = trained.isEmpty() ? USUAL_SIZE : trained.get(0);
        int width = trained.isEmpty() ? USUAL_SIZE : trained.get(trained.size() - 1);
        return Preprocessing.of(width, height, Fit.LETTERBOX, ChannelOrder.RGB).withScale(255);
    }

    private static List<TensorSpec> heads(Model model) {
        return model.outputs().stream().filter(output -> output.rank() == 3).toList();
    }

    private static Optional<String> otherTask(Model model) {
        boolean maskPrototypes = heads(model).size() == 1
                && model.outputs().stream().anyMatch(output -> output.rank() == 4 && output.shape()[1] == 32);
        String about =
                model.metadata().getOrDefault("head", "") + model.metadata().getOrDefault("description", "");
        if (about.matches("(?is).*rt-?detr.*")) {
            return Optional.of("an RT-DETR");
        }
        return Optional.ofNullable(
                OTHER_TASKS.get(model.metadata().getOrDefault("task", maskPrototypes ? "segment" : "")));
    }

    private static boolean isPipeline(Model model) {
        return model.outputs().stream()
                .map(TensorSpec::name)
                .toList()
                .containsAll(List.of("confidence", "coordinates"));
    }

    /** Core ML's export with a suppression stage, which takes the two thresholds as inputs. */
    private static Plan pipeline(Model model, Preprocessing input, Selection selection, List<String> labels) {
        Map<String, Double> thresholds =
                Map.of("iouThreshold", selection.iou(), "confidenceThreshold", selection.minScore());
        Map<String, Tensor> otherInputs = new HashMap<>();
        for (TensorSpec spec : model.inputs()) {
            Double threshold = thresholds.get(spec.name());
            if (threshold != null) {
                long[] ones = Arrays.stream(spec.shape()).map(length -> 1).toArray();
                otherInputs.put(spec.name(), Tensor.of(new double[] {threshold}, ones));
            }
        }
        int classes = model.labels().isEmpty()
                ? ClassNames.UNKNOWN_COUNT
                : model.labels().size();
        return new Plan(
                model, input, otherInputs, selection, ClassNames.of(model, labels, 0, classes), Yolo::readPipeline);
    }

    private static List<Candidate> readPipeline(Map<String, Tensor> outputs, Placement input, double minScore) {
        Rows scores = new Rows(outputs, "confidence");
        Rows boxes = new Rows(outputs, "coordinates");
        return Candidate.ofBestClasses(
                scores, 0, minScore, row -> boxes.centreAndSize(row).scaled(input.width(), input.height()));
    }
}
