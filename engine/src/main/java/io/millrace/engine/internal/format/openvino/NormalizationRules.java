package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Layers that scale a tensor by its statistics. */
final class NormalizationRules {
    private NormalizationRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("BatchNormInference", NormalizationRules::batch);
        rules.add("GroupNormalization", NormalizationRules::groups);
        rules.add("LRN", NormalizationRules::localResponse);
        rules.add("MVN", NormalizationRules::meanVariance);
        rules.add("NormalizeL2", NormalizationRules::unitLength);
    }

    /** A vector, shaped to be broadcast along the channel axis of the first input. */
    static String perChannel(NodeContext c, int input) {
        return c.unsqueeze(c.input(input), LongStream.range(1, c.rank(0) - 1L).toArray());
    }

    /** Opset 1 has the data after the scale and the shift. */
    private static String batch(NodeContext c) {
        List<String> inputs = new ArrayList<>(c.inputs());
        inputs.add(0, inputs.remove(c.rank(0) == 1 ? 2 : 0));
        return c.node("BatchNormalization", inputs)
                .with("epsilon", c.real("epsilon"))
                .output();
    }

    private static String groups(NodeContext c) {
        long groups = c.integer("num_groups");
        String normal = c.node(
                        "InstanceNormalization",
                        c.reshape(c.input(0), 0, groups, -1),
                        c.add("Expand", c.scalar(1), c.ints(groups)),
                        c.add("Expand", c.scalar(0), c.ints(groups)))
                .with("epsilon", c.real("epsilon"))
                .output();
        String restored = c.add("Reshape", normal, c.add("Shape", c.input(0)));
        return c.add("Add", c.add("Mul", restored, perChannel(c, 1)), perChannel(c, 2));
    }

    private static String localResponse(NodeContext c) {
        long size = c.integer("size");
        long[] axes = c.axes(1);
        if (size % 2 == 0) {
            throw c.refuse("size");
        }
        c.refuseIf(c.rank(0) != 4, "a rank other than 4");
        if (Arrays.equals(axes, new long[] {1})) {
            return c.node("LRN", c.input(0))
                    .with("size", size)
                    .with("alpha", c.real("alpha"))
                    .with("beta", c.real("beta"))
                    .with("bias", c.real("bias"))
                    .output();
        }
        c.refuseIf(!Arrays.equals(axes, new long[] {2, 3}), "axes " + Arrays.toString(axes));
        String mean = c.node("AveragePool", c.add("Mul", c.input(0), c.input(0)))
                .with("kernel_shape", new long[] {size, size})
                .with("pads", new long[] {size / 2, size / 2, size / 2, size / 2})
                .with("count_include_pad", true)
                .output();
        String base = c.add("Add", c.add("Mul", mean, c.scalar(c.real("alpha"))), c.scalar(c.real("bias")));
        return c.add("Div", c.input(0), c.add("Pow", base, c.scalar(c.real("beta"))));
    }

    private static String meanVariance(NodeContext c) {
        int rank = c.rank(0);
        long[] axes = c.has(1)
                ? Arrays.stream(c.axes(1)).sorted().toArray()
                : LongStream.range(c.flag("across_channels", false) ? 1 : 2, rank)
                        .toArray();
        boolean scaled = c.flag("normalize_variance", true);
        boolean inside = c.choice("eps_mode", "inside_sqrt", "outside_sqrt").equals("inside_sqrt");
        if (scaled && inside && axes.length == 1 && axes[0] == rank - 1 && c.shape(0)[rank - 1] > 0) {
            String ones = c.add("Expand", c.scalar(1), c.ints(c.length(0, -1)));
            return c.node("LayerNormalization", c.input(0), ones)
                    .with("epsilon", c.real("eps"))
                    .output();
        }
        String centred = c.add("Sub", c.input(0), c.add("ReduceMean", c.input(0), c.ints(axes)));
        if (!scaled) {
            return centred;
        }
        String variance = c.add("ReduceMean", c.add("Mul", centred, centred), c.ints(axes));
        String epsilon = c.scalar(c.real("eps"));
        String deviation = inside
                ? c.add("Sqrt", c.add("Add", variance, epsilon))
                : c.add("Add", c.add("Sqrt", variance), epsilon);
        return c.add("Div", centred, deviation);
    }

    private static String unitLength(NodeContext c) {
        c.refuseIf(c.constant(1).count() == 0, "no axes");
        String squares = c.add("ReduceSumSquare", c.input(0), c.vector(1));
        String floor = c.choice("eps_mode", "add", "max").equals("add") ? "Add" : "Max";
        return c.add("Div", c.input(0), c.add("Sqrt", c.add(floor, squares, c.scalar(c.real("eps")))));
    }
}
