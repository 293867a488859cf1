package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.tensor.DataType;
import java.util.List;

/** The last layers of detectors, but for SSD's. */
final class DetectionRules {
    private DetectionRules() {}

    static void addTo(Rules rules) {
        rules.many("NonMaxSuppression", DetectionRules::suppress);
        rules.one("RegionYolo", DetectionRules::regions);
    }

    /** Gives rows of batch, class and box; the same with the score in place of the box; and their number. */
    private static List<String> suppress(NodeContext op) {
        op.refuseIf(op.opset() < 5, "the padded output of opsets before 5");
        op.refuseIf(op.has(5) && op.constant(5).getDouble(0) != 0, "soft suppression");
        String selected = op.node(
                        "NonMaxSuppression",
                        op.in(0),
                        op.in(1),
                        op.has(2) ? op.vector(2) : op.ints(0),
                        op.has(3) ? op.in(3) : op.scalar(0),
                        op.has(4) ? op.in(4) : op.scalar(0))
                .with(
                        "center_point_box",
                        op.choice("box_encoding", "corner", "center").equals("center"))
                .output();
        String count = op.lengthOf(selected, 0);
        if (op.flag("sort_result_descending", true)) {
            String order = op.node("TopK", op.add("GatherND", op.in(1), selected), count)
                    .outputs(2)
                    .get(1);
            selected = op.add("Gather", selected, order);
        }
        String scores = op.unsqueeze(op.add("GatherND", op.in(1), selected), 1);
        return List.of(selected, op.concat(1, op.cast(op.slice(selected, 1, 0, 2), DataType.FLOAT32), scores), count);
    }

    /** Each anchor's channels are a centre, a size, an objectness and the classes. All but the size are squashed. */
    private static String regions(NodeContext op) {
        long coordinates = op.integer("coords");
        long channels = coordinates + 1 + op.integer("classes");
        boolean softmax = op.flag("do_softmax", true);
        long anchors = softmax ? op.integer("num") : op.integers("mask").length;
        String x = op.reshape(op.in(0), 0, anchors, channels, -1);
        String classes = op.slice(x, 2, coordinates + 1, channels);
        String y = op.concat(
                2,
                op.add("Sigmoid", op.slice(x, 2, 0, 2)),
                op.slice(x, 2, 2, coordinates),
                op.add("Sigmoid", op.slice(x, 2, coordinates, coordinates + 1)),
                softmax ? op.node("Softmax", classes).with("axis", 2).output() : op.add("Sigmoid", classes));
        String shape = op.add("Shape", op.in(0));
        if (softmax) {
            String before = op.slice(shape, 0, 0, op.axis(0, op.integer("axis")));
            shape = op.concat(
                    0, before, op.ints(-1), op.slice(shape, 0, op.axis(0, op.integer("end_axis")) + 1L, op.rank(0)));
        }
        return op.add("Reshape", y, shape);
    }
}
