package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Permutations;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Normalisation. */
final class NormalizationRules {
    private static final double EPSILON = 1e-5;

    private NormalizationRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("batch_norm", NormalizationRules::batch);
        rules.add("instance_norm", NormalizationRules::instance);
        rules.add("layer_norm", NormalizationRules::layer);
        rules.add("l2_norm", NormalizationRules::l2);
        rules.add("local_response_norm", NormalizationRules::localResponse);
    }

    private static String batch(NodeContext c) {
        return withEpsilon(
                c,
                c.node(
                        "BatchNormalization",
                        c.x(),
                        factor(c, "gamma", 1, 1),
                        factor(c, "beta", 0, 1),
                        c.value("mean"),
                        c.value("variance")));
    }

    private static String instance(NodeContext c) {
        return withEpsilon(
                c, c.node("InstanceNormalization", c.x(), factor(c, "gamma", 1, 1), factor(c, "beta", 0, 1)));
    }

    /** ONNX normalises over the last axes, so other ones are moved there and back. */
    private static String layer(NodeContext c) {
        long[] axes = c.axes();
        int[] order = IntStream.range(0, c.rank())
                .boxed()
                .sorted(Comparator.comparing(axis -> Arrays.binarySearch(axes, axis) >= 0))
                .mapToInt(Integer::intValue)
                .toArray();
        String x = c.transpose(c.x(), order);
        GraphBuilder.Draft node =
                c.node("LayerNormalization", x, factor(c, "gamma", 1, axes), factor(c, "beta", 0, axes));
        return c.transpose(withEpsilon(c, node.with("axis", -axes.length)), Permutations.inverse(order));
    }

    private static String l2(NodeContext c) {
        String squares = c.add("ReduceSumSquare", c.x(), c.ints(-3, -2, -1));
        return c.add("Div", c.x(), c.add("Sqrt", c.add("Add", squares, c.scalar(c.real("epsilon", 1e-6)))));
    }

    /**
     * The runtime's {@code LRN} takes only 4-D inputs and odd sizes, so this is an average pooling over the channels.
     */
    private static String localResponse(NodeContext c) {
        long size = c.integer("size");
        String squares = c.reshape(c.add("Mul", c.x(), c.x()), 0, 0, -1);
        String mean = c.node("AveragePool", c.unsqueeze(squares, 1))
                .with("kernel_shape", new long[] {size, 1})
                .with("pads", new long[] {size / 2, 0, (size - 1) / 2, 0})
                .with("count_include_pad", 1)
                .output();
        String base = c.add("Add", c.add("Mul", mean, c.scalar(c.real("alpha", 1e-4))), c.scalar(c.real("k", 1)));
        String divisor = c.add("Pow", base, c.scalar(c.real("beta", 0.75)));
        return c.add("Div", c.x(), c.add("Reshape", divisor, c.add("Shape", c.x())));
    }

    private static String withEpsilon(NodeContext c, GraphBuilder.Draft node) {
        return node.with("epsilon", c.real("epsilon", EPSILON)).output();
    }

    /** An optional argument with one value for each position along some axes of {@code x}. */
    private static String factor(NodeContext c, String key, double fallback, long... axes) {
        if (c.has(key)) {
            return c.value(key);
        }
        long[] shape = c.shape("x");
        long[] lengths = Arrays.stream(axes).map(axis -> shape[(int) axis]).toArray();
        return c.add(
                "Expand",
                c.scalar(fallback),
                Arrays.stream(lengths).allMatch(length -> length >= 0)
                        ? c.ints(lengths)
                        : c.add("Gather", c.add("Shape", c.x()), c.ints(axes)));
    }
}
