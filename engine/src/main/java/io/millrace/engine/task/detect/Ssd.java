package io.millrace.engine.task.detect;

import io.millrace.engine.Model;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Placement;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.task.GraphEvidence;
import io.millrace.engine.internal.task.TrialRun;
import io.millrace.engine.tensor.TensorSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** TensorFlow's detectors: coco-ssd's raw scores and boxes, and the Object Detection API's ready outputs. */
final class Ssd implements BuiltInFamily {
    private static final Suppression COCO_SSD = new Suppression(0.5, 0.5, true, 20);
    private static final Pattern UNNAMED = Pattern.compile("Identity(?:_(\\d))?(?::0)?");

    /** These models resize for themselves, in floats, so only a very large picture is made smaller first. */
    private static final int LARGEST_SIDE = 1920;

    /** No picture has objects in most of this many boxes. */
    private static final int MANY_BOXES = 100;

    @Override
    public String name() {
        return "ssd";
    }

    @Override
    public String expects() {
        return "scores [1, N, classes] with boxes [1, N, 1, 4], or the Object Detection API's four outputs";
    }

    @Override
    public Match match(Model model) {
        boolean raw = model.outputs().size() == 2
                && OutputMatrix.find(model, -1, -1, 1, 4).isPresent()
                && OutputMatrix.find(model, -1, -1, -1).isPresent();
        if (named(model).isPresent()) {
            return Match.CERTAIN;
        }
        if (raw) {
            // Darknet's YOLOs in ONNX give the same two outputs, with x first, and want other pixels.
            return model.inputs().stream().anyMatch(Ssd::takesPlanesOfFloats) ? Match.POSSIBLE : Match.CERTAIN;
        }
        if (unnamed(model).isEmpty() || YoloPipelines.isTensorFlow(model)) {
            return Match.NO;
        }
        // Four unnamed outputs say little. The API's models take bytes or any size, unlike others that end this way.
        boolean resizesItself = model.inputs().stream()
                .allMatch(input -> !input.type().isFloating() || (input.rank() == 4 && input.shape()[2] < 0));
        return resizesItself || model.outputs().size() > 4 ? Match.CERTAIN : Match.POSSIBLE;
    }

    @Override
    public DetectorPlan plan(Model model, DetectorSettings settings) {
        Preprocessing input = Preprocessing.of(LARGEST_SIDE, LARGEST_SIDE, Fit.SHRINK, ChannelOrder.RGB)
                .forModel(model, settings.overrides());
        ReadyOutputs ready = named(model).or(() -> unnamed(model)).orElse(null);
        if (ready != null) {
            return new DetectorPlan(
                    model,
                    input,
                    settings.suppression(Suppression.none(COCO_SSD.minScore())),
                    ClassNames.of(model, settings.labels(model, List.of()), 1, classCount(model, ready)),
                    (outputs, placement, minScore) -> ready.read(outputs, (boxes, row) -> box(boxes, row, placement)));
        }
        TensorSpec scores = OutputMatrix.find(model, -1, -1, -1).orElseThrow();
        String boxes = OutputMatrix.find(model, -1, -1, 1, 4).orElseThrow().name();
        int firstClass = hasBackgroundColumn(model, input, scores) ? 1 : 0;
        int classes = scores.shape()[2] < 0 ? ClassNames.UNKNOWN_COUNT : (int) scores.shape()[2] - firstClass;
        List<String> labels = settings.labels(model, classes == Coco.IDS ? Coco.NAMES : List.of());
        return new DetectorPlan(
                model,
                input,
                settings.suppression(COCO_SSD),
                ClassNames.of(model, labels, 1, classes),
                (outputs, placement, minScore) -> {
                    OutputMatrix corners = new OutputMatrix(outputs, boxes);
                    return Candidate.ofBestClasses(
                            new OutputMatrix(outputs, scores.name()),
                            firstClass,
                            1,
                            minScore,
                            row -> box(corners, row, placement));
                });
    }

    private static boolean takesPlanesOfFloats(TensorSpec input) {
        return input.type().isFloating() && input.rank() == 4 && input.shape()[1] == 3;
    }

    /** coco-ssd cuts the background's column off. Where a softmax keeps it, it is the best for nearly every box. */
    private static boolean hasBackgroundColumn(Model model, Preprocessing input, TensorSpec scores) {
        long columns = scores.shape()[2];
        if (columns == 1 || columns == Coco.IDS || columns == Coco.IDS + 1) {
            return columns == Coco.IDS + 1;
        }
        OutputMatrix trial = new OutputMatrix(TrialRun.output(model, input, scores.name()));
        return trial.count() >= MANY_BOXES
                && trial.column(0, 0).stream().filter(score -> score > 0.5).count() > trial.count() / 2;
    }

    /**
     * The scores for all classes have a column for the background. Without them, the graph still suppresses each
     * class in a node of its own.
     */
    private static int classCount(Model model, ReadyOutputs ready) {
        int suppressions = GraphEvidence.count(model, "NonMaxSuppression");
        return model.outputs().stream()
                .filter(output -> output.rank() == 3
                        && output.shape()[2] > 1
                        && !output.name().equals(ready.boxes()))
                .filter(output -> output.shape()[2] != 4 || output.name().contains("scores"))
                .map(output -> (int) output.shape()[2] - 1)
                .findFirst()
                .orElse(suppressions > 1 ? suppressions : ClassNames.UNKNOWN_COUNT);
    }

    private static Box box(OutputMatrix boxes, int row, Placement input) {
        return new Box(boxes.get(row, 1), boxes.get(row, 0), boxes.get(row, 3), boxes.get(row, 2))
                .scaled(input.width(), input.height());
    }

    /** The outputs that TensorFlow 2 has named {@code Identity}, {@code Identity_1} and so on, in that order. */
    static List<TensorSpec> unnamedOutputs(Model model) {
        Map<Integer, TensorSpec> inOrder = new TreeMap<>();
        for (TensorSpec output : model.outputs()) {
            Matcher name = UNNAMED.matcher(output.name());
            if (name.matches()) {
                inOrder.put(name.group(1) == null ? 0 : Integer.parseInt(name.group(1)), output);
            }
        }
        return List.copyOf(inOrder.values());
    }

    private static Optional<ReadyOutputs> named(Model model) {
        List<String> named = Stream.of("detection_boxes", "detection_classes", "detection_scores", "num_detections")
                .flatMap(key -> model.outputs().stream()
                        .map(TensorSpec::name)
                        .filter(name -> name.matches("(.*/)?" + key + "(:0)?"))
                        .limit(1))
                .toList();
        return named.size() == 4
                ? Optional.of(new ReadyOutputs(named.get(0), named.get(1), named.get(2), named.get(3)))
                : Optional.empty();
    }

    /**
     * TensorFlow 2 numbers its outputs in the alphabetical order of the names that it drops: anchor indices (if any),
     * boxes, classes, scores for all classes (if any), scores, count, and then the raw ones.
     */
    private static Optional<ReadyOutputs> unnamed(Model model) {
        List<TensorSpec> outputs = unnamedOutputs(model);
        String ranks = outputs.stream().map(output -> "" + output.rank()).collect(Collectors.joining());
        Matcher places = Pattern.compile("2?(3)(2)3?(2)(1)3*").matcher(ranks);
        if (!places.matches()) {
            return Optional.empty();
        }
        IntFunction<String> name = group -> outputs.get(places.start(group)).name();
        return Optional.of(new ReadyOutputs(name.apply(1), name.apply(2), name.apply(3), name.apply(4)));
    }
}
