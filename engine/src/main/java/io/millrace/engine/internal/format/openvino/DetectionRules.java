package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.tensor.DataType;
import java.util.List;

/** {@code NonMaxSuppression} and {@code RegionYolo}. */
final class DetectionRules {
    private DetectionRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.addMultiOutput("NonMaxSuppression", DetectionRules::suppress);
        rules.add("RegionYolo", DetectionRules::regions);
    }

    /** The outputs are rows of (batch, class, box index), rows of (batch, class, score), and the number of rows. */
    private static List<String> suppress(NodeContext c) {
        c.refuseIf(c.opset() < 5, "the padded output of opsets before 5");
        c.refuseIf(c.has(5) && c.constant(5).getDouble(0) != 0, "soft suppression");
        String selected = c.node(
                        "NonMaxSuppression",
                        c.input(0),
                        c.input(1),
                        c.has(2) ? c.vector(2) : c.ints(0),
                        c.has(3) ? c.input(3) : c.scalar(0),
                        c.has(4) ? c.input(4) : c.scalar(0))
                .with(
                        "center_point_box",
                        c.choice("box_encoding", "corner", "center").equals("center"))
                .output();
        String count = c.lengthOf(selected, 0);
        if (c.flag("sort_result_descending", true)) {
            String order = c.node("TopK", c.add("GatherND", c.input(1), selected), count)
                    .outputs(2)
                    .get(1);
            selected = c.add("Gather", selected, order);
        }
        String scores = c.unsqueeze(c.add("GatherND", c.input(1), selected), 1);
        return List.of(selected, c.concat(1, c.cast(c.slice(selected, 1, 0, 2), DataType.FLOAT32), scores), count);
    }

    /**
     * Each anchor has a centre, a size, an objectness and class scores. All but the size get a sigmoid or a softmax.
     */
    private static String regions(NodeContext c) {
        long coordinates = c.integer("coords");
        long channels = coordinates + 1 + c.integer("classes");
        boolean softmax = c.flag("do_softmax", true);
        long anchors = softmax ? c.integer("num") : c.integers("mask").length;
        String x = c.reshape(c.input(0), 0, anchors, channels, -1);
        String classes = c.slice(x, 2, coordinates + 1, channels);
        String y = c.concat(
                2,
                c.add("Sigmoid", c.slice(x, 2, 0, 2)),
                c.slice(x, 2, 2, coordinates),
                c.add("Sigmoid", c.slice(x, 2, coordinates, coordinates + 1)),
                softmax ? c.node("Softmax", classes).with("axis", 2).output() : c.add("Sigmoid", classes));
        String shape = c.add("Shape", c.input(0));
        if (softmax) {
            String before = c.slice(shape, 0, 0, c.axis(0, c.integer("axis")));
            shape = c.concat(
                    0, before, c.ints(-1), c.slice(shape, 0, c.axis(0, c.integer("end_axis")) + 1L, c.rank(0)));
        }
        return c.add("Reshape", y, shape);
    }
}
