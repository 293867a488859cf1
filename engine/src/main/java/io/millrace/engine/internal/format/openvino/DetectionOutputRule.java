package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.List;

/**
 * SSD's last layer. It takes offsets and class scores for each prior box, and the priors; RefineDet adds a first
 * stage's objectness and offsets. It gives rows of picture, class, score and relative corners, by picture, then class,
 * then score. If they do not fill the output, a row whose picture is -1 ends them.
 */
final class DetectionOutputRule {
    private static final String CODE = "caffe.priorboxparameter.";
    private static final int ROW = 7;

    private final NodeContext op;
    private final boolean byCorners;
    private final long priors;
    private final long classes;

    /** How many boxes each prior has: one, or one for each class. */
    private final long boxesPerPrior;

    /** How many boxes of each class go into the suppression. */
    private final long candidates;

    private DetectionOutputRule(NodeContext op) {
        this.op = op;
        this.byCorners =
                op.choice("code_type", CODE + "corner", CODE + "center_size").endsWith("corner");
        this.priors = op.length(2, 2) / (op.flag("normalized", false) ? 4 : 5);
        this.classes = op.shape(1)[1] < 0 && op.integer("num_classes", 0) > 0
                ? op.integer("num_classes")
                : op.length(1, 1) / priors;
        this.boxesPerPrior = op.flag("share_location", true) ? 1 : classes;
        this.candidates = op.integer("top_k", -1) < 0 ? priors : Math.min(priors, op.integer("top_k"));
    }

    static void addTo(Rules rules) {
        rules.one("DetectionOutput", op -> new DetectionOutputRule(op).detections());
    }

    private String detections() {
        List<String> top = op.node("TopK", scores(), op.ints(candidates)).outputs(2);
        String scores = top.get(0);
        String box = op.unsqueeze(top.get(1), -1);
        if (boxesPerPrior > 1) {
            box = op.add("Add", op.add("Mul", box, op.ints(classes)), op.reshape(classNumbers(), -1, 1, 1));
        }
        String boxes = op.node("GatherND", boxes(), box).with("batch_dims", 1).output();
        long keep = op.integers("keep_top_k")[0];
        String wanted = best(survivors(boxes, scores), keep);
        String found = op.node("Compress", rows(scores, clipped(boxes, "clip_after_nms")), op.reshape(wanted, -1))
                .with("axis", 0)
                .output();

        long perPicture = keep > 0 ? keep : classes * (op.integer("top_k", -1) > 0 ? op.integer("top_k") : priors);
        String count = op.add("Mul", op.lengthOf(op.in(0), 0), op.ints(perPicture));
        String end = op.graph().constant(Tensor.of(new float[] {-1, 0, 0, 0, 0, 0, 0}, 1, ROW));
        String blank = op.add("ConstantOfShape", op.concat(0, count, op.ints(ROW)));
        String filled = op.add("Slice", op.concat(0, found, end, blank), op.ints(0), count);
        return op.add("Reshape", filled, op.concat(0, op.ints(1, 1), count, op.ints(ROW)));
    }

    /** By picture, class and prior; minus infinity for what cannot be a detection. */
    private String scores() {
        String scores = op.transpose(op.reshape(op.in(1), -1, priors, classes), 0, 2, 1);
        String number = op.reshape(classNumbers(), -1, 1);
        scores = unless(op.add("Equal", number, op.ints(op.integer("background_label_id", 0))), scores);
        if (op.has(3)) {
            String objectness = op.transpose(op.slice(op.reshape(op.in(3), -1, priors, 2), 2, 1, 2), 0, 2, 1);
            scores = unless(op.add("Less", objectness, op.scalar(op.real("objectness_score", 0))), scores);
        }
        if (!op.flag("decrease_label_id", false)) {
            return scores;
        }
        // MXNet's way: a prior stands only for its best class, and `top_k` counts the priors of all classes.
        scores = unless(op.add("Equal", number, op.ints(0)), scores);
        String best = op.add("ReduceMax", scores, op.ints(1));
        String least =
                op.slice(op.node("TopK", best, op.ints(candidates)).outputs(2).get(0), 2, -1, candidates);
        return unless(op.add("Less", scores, op.add("Max", best, least)), scores);
    }

    /** The corners by picture and box. */
    private String boxes() {
        String corners = op.slice(op.in(2), 1, 0, 1);
        if (op.flag("normalized", false)) {
            corners = op.reshape(corners, -1, priors, 1, 4);
        } else {
            float width = op.real("input_width", 1);
            float height = op.real("input_height", 1);
            String pixels = op.slice(op.reshape(corners, -1, priors, 1, 5), 3, 1, 5);
            corners = op.add("Div", pixels, op.graph().floats(width, height, width, height));
        }
        corners = op.has(4) ? moved(corners, op.in(4)) : corners;
        return op.reshape(moved(corners, op.in(0)), 0, -1, 4);
    }

    private String moved(String corners, String flatOffsets) {
        String offsets = op.reshape(flatOffsets, -1, priors, boxesPerPrior, 4);
        if (!op.flag("variance_encoded_in_target", false)) {
            String variances = op.slice(op.slice(op.in(2), 1, 1, 2), 2, 0, 4 * priors);
            offsets = op.add("Mul", offsets, op.reshape(variances, -1, priors, 1, 4));
        }
        if (byCorners) {
            return clipped(op.add("Add", corners, offsets), "clip_before_nms");
        }
        String size = op.add("Sub", second(corners), first(corners));
        String middle = op.add("Mul", op.add("Add", first(corners), second(corners)), op.scalar(0.5));
        String centre = op.add("Add", op.add("Mul", first(offsets), size), middle);
        String half = op.add("Mul", op.add("Exp", second(offsets)), op.add("Mul", size, op.scalar(0.5)));
        return clipped(op.concat(-1, op.add("Sub", centre, half), op.add("Add", centre, half)), "clip_before_nms");
    }

    /** The scores by picture and candidate, with minus infinity for those that are suppressed or too low. */
    private String survivors(String boxes, String scores) {
        // A box that is inside out overlaps nothing, whereas ONNX would turn it round.
        String upright = op.concat(-1, first(boxes), op.add("Max", first(boxes), second(boxes)));
        String byClass = op.reshape(scores, -1, 1, candidates);
        String selected = op.add(
                "NonMaxSuppression",
                op.reshape(upright, -1, candidates, 4),
                byClass,
                op.ints(candidates),
                op.scalar(op.real("nms_threshold")),
                op.scalar(op.real("confidence_threshold", 0)));
        String none = op.add("Expand", never(), op.add("Shape", byClass));
        String kept = op.add("ScatterND", none, selected, op.add("GatherND", byClass, selected));
        return op.reshape(kept, -1, classes * candidates);
    }

    /** Marks each picture's best survivors. */
    private String best(String survivors, long keep) {
        if (keep < 0 || keep >= classes * candidates) {
            return op.add("Greater", survivors, never());
        }
        List<String> top = op.node("TopK", survivors, op.ints(keep)).outputs(2);
        String none = op.add("Expand", never(), op.add("Shape", survivors));
        return op.add(
                "Greater",
                op.node("ScatterElements", none, top.get(1), top.get(0))
                        .with("axis", 1)
                        .output(),
                never());
    }

    private String rows(String scores, String boxes) {
        String column = op.unsqueeze(scores, -1);
        String shape = op.add("Shape", column);
        String pictures = op.cast(op.count(op.reshape(op.lengthOf(op.in(0), 0))), DataType.FLOAT32);
        String labels = op.add(
                "Sub",
                op.cast(classNumbers(), DataType.FLOAT32),
                op.scalar(op.flag("decrease_label_id", false) ? 1 : 0));
        String rows = op.concat(
                -1,
                op.add("Expand", op.reshape(pictures, -1, 1, 1, 1), shape),
                op.add("Expand", op.reshape(labels, -1, 1, 1), shape),
                column,
                boxes);
        return op.reshape(rows, -1, ROW);
    }

    private String classNumbers() {
        return op.count(op.index(classes));
    }

    private String clipped(String boxes, String flag) {
        return op.flag(flag, false) ? op.add("Clip", boxes, op.scalar(0), op.scalar(1)) : boxes;
    }

    private String unless(String condition, String scores) {
        return op.add("Where", condition, never(), scores);
    }

    private String never() {
        return op.scalar(Double.NEGATIVE_INFINITY);
    }

    private String first(String pairs) {
        return op.slice(pairs, -1, 0, 2);
    }

    private String second(String pairs) {
        return op.slice(pairs, -1, 2, 4);
    }
}
