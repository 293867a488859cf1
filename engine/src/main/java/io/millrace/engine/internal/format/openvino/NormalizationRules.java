package io.millrace.engine.internal.format.openvino;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Layers that scale a tensor by its statistics. */
final class NormalizationRules {
    private NormalizationRules() {}

    static void addTo(Rules rules) {
        rules.one("BatchNormInference", NormalizationRules::batch);
        rules.one("GroupNormalization", NormalizationRules::groups);
        rules.one("LRN", NormalizationRules::localResponse);
        rules.one("MVN", NormalizationRules::meanVariance);
        rules.one("NormalizeL2", NormalizationRules::unitLength);
    }

    /** A vector, shaped to be broadcast along the channel axis of the first input. */
    static String perChannel(NodeContext op, int input) {
        return op.unsqueeze(op.in(input), LongStream.range(1, op.rank(0) - 1L).toArray());
    }

    /** Opset 1 has the data after the scale and the shift. */
    private static String batch(NodeContext op) {
        List<String> inputs = new ArrayList<>(op.ins());
        inputs.add(0, inputs.remove(op.rank(0) == 1 ? 2 : 0));
        return op.node("BatchNormalization", inputs)
                .with("epsilon", op.real("epsilon"))
                .output();
    }

    private static String groups(NodeContext op) {
        long groups = op.integer("num_groups");
        String normal = op.node(
                        "InstanceNormalization",
                        op.reshape(op.in(0), 0, groups, -1),
                        op.add("Expand", op.scalar(1), op.ints(groups)),
                        op.add("Expand", op.scalar(0), op.ints(groups)))
                .with("epsilon", op.real("epsilon"))
                .output();
        String restored = op.add("Reshape", normal, op.add("Shape", op.in(0)));
        return op.add("Add", op.add("Mul", restored, perChannel(op, 1)), perChannel(op, 2));
    }

    private static String localResponse(NodeContext op) {
        long size = op.integer("size");
        long[] axes = op.axes(1);
        if (size % 2 == 0) {
            throw op.refuse("size");
        }
        op.refuseIf(op.rank(0) != 4, "a rank other than 4");
        if (Arrays.equals(axes, new long[] {1})) {
            return op.node("LRN", op.in(0))
                    .with("size", size)
                    .with("alpha", op.real("alpha"))
                    .with("beta", op.real("beta"))
                    .with("bias", op.real("bias"))
                    .output();
        }
        op.refuseIf(!Arrays.equals(axes, new long[] {2, 3}), "axes " + Arrays.toString(axes));
        String mean = op.node("AveragePool", op.add("Mul", op.in(0), op.in(0)))
                .with("kernel_shape", new long[] {size, size})
                .with("pads", new long[] {size / 2, size / 2, size / 2, size / 2})
                .with("count_include_pad", true)
                .output();
        String base = op.add("Add", op.add("Mul", mean, op.scalar(op.real("alpha"))), op.scalar(op.real("bias")));
        return op.add("Div", op.in(0), op.add("Pow", base, op.scalar(op.real("beta"))));
    }

    private static String meanVariance(NodeContext op) {
        int rank = op.rank(0);
        long[] axes = op.has(1)
                ? Arrays.stream(op.axes(1)).sorted().toArray()
                : LongStream.range(op.flag("across_channels", false) ? 1 : 2, rank)
                        .toArray();
        boolean scaled = op.flag("normalize_variance", true);
        boolean inside = op.choice("eps_mode", "inside_sqrt", "outside_sqrt").equals("inside_sqrt");
        if (scaled && inside && axes.length == 1 && axes[0] == rank - 1 && op.shape(0)[rank - 1] > 0) {
            String ones = op.add("Expand", op.scalar(1), op.ints(op.length(0, -1)));
            return op.node("LayerNormalization", op.in(0), ones)
                    .with("epsilon", op.real("eps"))
                    .output();
        }
        String centred = op.add("Sub", op.in(0), op.add("ReduceMean", op.in(0), op.ints(axes)));
        if (!scaled) {
            return centred;
        }
        String variance = op.add("ReduceMean", op.add("Mul", centred, centred), op.ints(axes));
        String epsilon = op.scalar(op.real("eps"));
        String deviation = inside
                ? op.add("Sqrt", op.add("Add", variance, epsilon))
                : op.add("Add", op.add("Sqrt", variance), epsilon);
        return op.add("Div", centred, deviation);
    }

    private static String unitLength(NodeContext op) {
        op.refuseIf(op.constant(1).count() == 0, "no axes");
        String squares = op.add("ReduceSumSquare", op.in(0), op.vector(1));
        String floor = op.choice("eps_mode", "add", "max").equals("add") ? "Add" : "Max";
        return op.add("Div", op.in(0), op.add("Sqrt", op.add(floor, squares, op.scalar(op.real("eps")))));
    }
}
