package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.graph.Permutations;
import java.util.stream.IntStream;

/** Matrix products and normalisation. */
final class LayerRules {
    private LayerRules() {}

    static void addTo(RuleTable<NodeContext, Operand> rules) {
        rules.add(
                "MatMul _FusedMatMul",
                c -> FusedOps.apply(c, product(c, "transpose_a", "transpose_b"), new DataFormat(true, 2)));
        rules.add("BatchMatMul BatchMatMulV2", c -> product(c, "adj_x", "adj_y"));
        rules.add("Einsum", c -> c.emitter()
                .node("Einsum", c.inputs(0, c.inputCount()))
                .with("equation", c.attributes().text("equation", ""))
                .value());
        rules.add("BiasAdd", c -> {
            Value x = c.input(0);
            return c.apply("Add", x, DataFormat.of(c, x.withRank(4).rank()).perChannel(c, c.input(1)));
        });
        rules.add("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", LayerRules::batchNorm);
        rules.add("LRN", LayerRules::localResponseNorm);
    }

    private static Value product(NodeContext c, String flipFirst, String flipSecond) {
        return c.node(
                        "MatMul",
                        flipped(c.input(0), c.attributes().flag(flipFirst)),
                        flipped(c.input(1), c.attributes().flag(flipSecond)))
                .value();
    }

    private static Value flipped(Value x, boolean flip) {
        return flip ? x.transposed(Permutations.moving(x.rank(), x.rank() - 1, x.rank() - 2)) : x;
    }

    private static Value batchNorm(NodeContext c) {
        DataFormat format = DataFormat.of(c, c.input(0).withRank(4).rank());
        Value x = format.toChannelsFirst(c.floats(0));
        float epsilon = c.attributes().real("epsilon", 1e-4f);
        if (c.input(3).length(0) != 0) {
            return format.fromChannelsFirst(
                    c.node("BatchNormalization", x, c.floats(1), c.floats(2), c.floats(3), c.floats(4))
                            .with("epsilon", epsilon)
                            .value());
        }
        // Without a stored mean and variance it uses the batch's own. Keras exports layer normalisation in this way.
        long[] axes = IntStream.range(0, x.rank())
                .filter(axis -> axis != 1)
                .asLongStream()
                .toArray();
        Value centred = c.map("Sub", x, c.reduce("ReduceMean", x, true, axes));
        Value variance = c.reduce("ReduceMean", ElementwiseRules.square(c, centred), true, axes);
        Value normal =
                format.fromChannelsFirst(c.map("Div", centred, c.map("Sqrt", c.apply("Add", variance, epsilon))));
        return c.map("Add", c.map("Mul", normal, format.perChannel(c, c.floats(1))), format.perChannel(c, c.floats(2)));
    }

    private static Value localResponseNorm(NodeContext c) {
        DataFormat format = new DataFormat(true, 4);
        long size = c.positive("depth_radius", 2 * c.attributes().integer("depth_radius", 5) + 1)[0];
        return format.fromChannelsFirst(c.node("LRN", format.toChannelsFirst(c.floats(0)))
                .with("size", size)
                .with("alpha", c.attributes().real("alpha", 1) * (float) size)
                .with("beta", c.attributes().real("beta", 0.5f))
                .with("bias", c.attributes().real("bias", 1))
                .value());
    }
}
