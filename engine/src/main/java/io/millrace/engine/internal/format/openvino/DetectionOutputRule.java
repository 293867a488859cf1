package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.List;

/**
 * SSD's {@code DetectionOutput}. Its inputs are box offsets, class scores and prior boxes; RefineDet adds the
 * objectness and offsets of a first stage. Its output has rows of image index, class, score and normalised corners,
 * sorted by image, class and score. If there are fewer detections than rows, a row with the image index -1 ends them.
 */
final class DetectionOutputRule {
    private static final String CODE = "caffe.priorboxparameter.";
    private static final int ROW = 7;

    private final NodeContext c;
    private final boolean byCorners;
    private final long priors;
    private final long classes;

    /** How many boxes each prior has: one, or one for each class. */
    private final long boxesPerPrior;

    /** How many boxes of each class go into the suppression. */
    private final long candidates;

    private DetectionOutputRule(NodeContext c) {
        this.c = c;
        this.byCorners =
                c.choice("code_type", CODE + "corner", CODE + "center_size").endsWith("corner");
        this.priors = c.length(2, 2) / (c.flag("normalized", false) ? 4 : 5);
        this.classes = c.shape(1)[1] < 0 && c.integer("num_classes", 0) > 0
                ? c.integer("num_classes")
                : c.length(1, 1) / priors;
        this.boxesPerPrior = c.flag("share_location", true) ? 1 : classes;
        this.candidates = c.integer("top_k", -1) < 0 ? priors : Math.min(priors, c.integer("top_k"));
    }

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("DetectionOutput", c -> new DetectionOutputRule(c).detections());
    }

    private String detections() {
        List<String> top = c.node("TopK", scores(), c.ints(candidates)).outputs(2);
        String scores = top.get(0);
        String box = c.unsqueeze(top.get(1), -1);
        if (boxesPerPrior > 1) {
            box = c.add("Add", c.add("Mul", box, c.ints(classes)), c.reshape(classNumbers(), -1, 1, 1));
        }
        String boxes = c.node("GatherND", boxes(), box).with("batch_dims", 1).output();
        long keep = c.integers("keep_top_k")[0];
        String wanted = best(afterNms(boxes, scores), keep);
        String found = c.node("Compress", rows(scores, clipped(boxes, "clip_after_nms")), c.reshape(wanted, -1))
                .with("axis", 0)
                .output();

        long perPicture = keep > 0 ? keep : classes * (c.integer("top_k", -1) > 0 ? c.integer("top_k") : priors);
        String count = c.add("Mul", c.lengthOf(c.input(0), 0), c.ints(perPicture));
        String end = c.graph().constant(Tensor.of(new float[] {-1, 0, 0, 0, 0, 0, 0}, 1, ROW));
        String blank = c.add("ConstantOfShape", c.concat(0, count, c.ints(ROW)));
        String filled = c.add("Slice", c.concat(0, found, end, blank), c.ints(0), count);
        return c.add("Reshape", filled, c.concat(0, c.ints(1, 1), count, c.ints(ROW)));
    }

    /** Scores as {@code [batch, classes, priors]}, with minus infinity for what cannot be a detection. */
    private String scores() {
        String scores = c.transpose(c.reshape(c.input(1), -1, priors, classes), 0, 2, 1);
        String number = c.reshape(classNumbers(), -1, 1);
        scores = maskedWhere(c.add("Equal", number, c.ints(c.integer("background_label_id", 0))), scores);
        if (c.has(3)) {
            String objectness = c.transpose(c.slice(c.reshape(c.input(3), -1, priors, 2), 2, 1, 2), 0, 2, 1);
            scores = maskedWhere(c.add("Less", objectness, c.scalar(c.real("objectness_score", 0))), scores);
        }
        if (!c.flag("decrease_label_id", false)) {
            return scores;
        }
        // As in MXNet: a prior counts only for its best class, and `top_k` applies across all classes.
        scores = maskedWhere(c.add("Equal", number, c.ints(0)), scores);
        String best = c.add("ReduceMax", scores, c.ints(1));
        String least =
                c.slice(c.node("TopK", best, c.ints(candidates)).outputs(2).get(0), 2, -1, candidates);
        return maskedWhere(c.add("Less", scores, c.add("Max", best, least)), scores);
    }

    /** The decoded corners, as {@code [batch, boxes, 4]}. */
    private String boxes() {
        String corners = c.slice(c.input(2), 1, 0, 1);
        if (c.flag("normalized", false)) {
            corners = c.reshape(corners, -1, priors, 1, 4);
        } else {
            float width = c.real("input_width", 1);
            float height = c.real("input_height", 1);
            String pixels = c.slice(c.reshape(corners, -1, priors, 1, 5), 3, 1, 5);
            corners = c.add("Div", pixels, c.graph().floats(width, height, width, height));
        }
        corners = c.has(4) ? decoded(corners, c.input(4)) : corners;
        return c.reshape(decoded(corners, c.input(0)), 0, -1, 4);
    }

    private String decoded(String corners, String flatOffsets) {
        String offsets = c.reshape(flatOffsets, -1, priors, boxesPerPrior, 4);
        if (!c.flag("variance_encoded_in_target", false)) {
            String variances = c.slice(c.slice(c.input(2), 1, 1, 2), 2, 0, 4 * priors);
            offsets = c.add("Mul", offsets, c.reshape(variances, -1, priors, 1, 4));
        }
        if (byCorners) {
            return clipped(c.add("Add", corners, offsets), "clip_before_nms");
        }
        String size = c.add("Sub", second(corners), first(corners));
        String middle = c.add("Mul", c.add("Add", first(corners), second(corners)), c.scalar(0.5));
        String centre = c.add("Add", c.add("Mul", first(offsets), size), middle);
        String half = c.add("Mul", c.add("Exp", second(offsets)), c.add("Mul", size, c.scalar(0.5)));
        return clipped(c.concat(-1, c.add("Sub", centre, half), c.add("Add", centre, half)), "clip_before_nms");
    }

    /**
     * Scores as {@code [batch, classes * candidates]}, with minus infinity where a box is suppressed or below the
     * threshold.
     */
    private String afterNms(String boxes, String scores) {
        // In OpenVINO a box with flipped corners overlaps nothing, whereas ONNX would sort its corners.
        String ordered = c.concat(-1, first(boxes), c.add("Max", first(boxes), second(boxes)));
        String byClass = c.reshape(scores, -1, 1, candidates);
        String selected = c.add(
                "NonMaxSuppression",
                c.reshape(ordered, -1, candidates, 4),
                byClass,
                c.ints(candidates),
                c.scalar(c.real("nms_threshold")),
                c.scalar(c.real("confidence_threshold", 0)));
        String none = c.add("Expand", minusInfinity(), c.add("Shape", byClass));
        String kept = c.add("ScatterND", none, selected, c.add("GatherND", byClass, selected));
        return c.reshape(kept, -1, classes * candidates);
    }

    /** A mask of each image's {@code keep_top_k} best detections. */
    private String best(String afterNms, long keep) {
        if (keep < 0 || keep >= classes * candidates) {
            return c.add("Greater", afterNms, minusInfinity());
        }
        List<String> top = c.node("TopK", afterNms, c.ints(keep)).outputs(2);
        String none = c.add("Expand", minusInfinity(), c.add("Shape", afterNms));
        return c.add(
                "Greater",
                c.node("ScatterElements", none, top.get(1), top.get(0))
                        .with("axis", 1)
                        .output(),
                minusInfinity());
    }

    private String rows(String scores, String boxes) {
        String column = c.unsqueeze(scores, -1);
        String shape = c.add("Shape", column);
        String pictures = c.cast(c.count(c.reshape(c.lengthOf(c.input(0), 0))), DataType.FLOAT32);
        String labels = c.add(
                "Sub", c.cast(classNumbers(), DataType.FLOAT32), c.scalar(c.flag("decrease_label_id", false) ? 1 : 0));
        String rows = c.concat(
                -1,
                c.add("Expand", c.reshape(pictures, -1, 1, 1, 1), shape),
                c.add("Expand", c.reshape(labels, -1, 1, 1), shape),
                column,
                boxes);
        return c.reshape(rows, -1, ROW);
    }

    private String classNumbers() {
        return c.count(c.index(classes));
    }

    private String clipped(String boxes, String flag) {
        return c.flag(flag, false) ? c.add("Clip", boxes, c.scalar(0), c.scalar(1)) : boxes;
    }

    private String maskedWhere(String condition, String scores) {
        return c.add("Where", condition, minusInfinity(), scores);
    }

    private String minusInfinity() {
        return c.scalar(Double.NEGATIVE_INFINITY);
    }

    private String first(String pairs) {
        return c.slice(pairs, -1, 0, 2);
    }

    private String second(String pairs) {
        return c.slice(pairs, -1, 2, 4);
    }
}
