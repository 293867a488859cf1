package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.internal.format.RuleTable;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Activation functions. */
final class ActivationRules {
    private static final double GELU_SIGMOID_SLOPE = 1.702;

    /** The error of a hard sigmoid at its lower knee, once its slope is rounded to float16. */
    private static final double ROUNDING = 0x1p-12;

    private ActivationRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.addRenamed("relu=Relu sigmoid=Sigmoid softplus=Softplus softsign=Softsign", (c, op) -> c.add(op, c.x()));
        rules.addRenamed(
                "elu=Elu leaky_relu=LeakyRelu",
                (c, op) -> c.node(op, c.x()).with("alpha", c.real("alpha")).output());
        rules.add("relu6", c -> c.add("Clip", c.x(), c.scalar(0), c.scalar(6)));
        rules.add("silu", c -> c.add("Mul", c.x(), c.add("Sigmoid", c.x())));
        rules.add("softmax", c -> c.node("Softmax", c.x())
                .with("axis", c.integer("axis", -1))
                .output());
        rules.add("prelu", c -> c.add("PRelu", c.x(), perChannel(c, "alpha")));
        rules.add("linear_activation", c -> c.add("Add", c.add("Mul", c.x(), c.value("alpha")), c.value("beta")));
        rules.add("thresholded_relu", c -> c.add("Where", c.add("Less", c.x(), c.value("alpha")), c.scalar(0), c.x()));
        rules.add("scaled_tanh", c -> scaled(c, "Tanh", c.value("alpha"), c.value("beta")));
        rules.add("softplus_parametric", c -> scaled(c, "Softplus", perChannel(c, "alpha"), perChannel(c, "beta")));
        rules.add("clamped_relu", ActivationRules::clampedRelu);
        rules.add("sigmoid_hard", c -> hardSigmoid(c, c.x()));
        rules.add("gelu", ActivationRules::gelu);
    }

    /**
     * Matches the hard swish that coremltools writes, {@code thresholded_relu(x) * sigmoid_hard(thresholded_relu(x))},
     * and drops the threshold. It is slow, and only zeroes values for which the hard sigmoid is zero anyway.
     */
    static Optional<String> hardSwish(NodeContext product) {
        return product.producer("x", "thresholded_relu").flatMap(cut -> product.producer("y", "sigmoid_hard")
                .filter(gate -> gate.x().equals(product.x())
                        && gate.real("alpha") > 0
                        && gate.real("alpha") * cut.real("alpha") + gate.real("beta") < ROUNDING)
                .map(gate -> product.add("Mul", cut.x(), hardSigmoid(gate, cut.x()))));
    }

    private static String scaled(NodeContext c, String op, String outer, String inner) {
        return c.add("Mul", c.add(op, c.add("Mul", c.x(), inner)), outer);
    }

    private static String clampedRelu(NodeContext c) {
        return c.add(
                "Min", c.node("LeakyRelu", c.x()).with("alpha", c.real("alpha")).output(), c.value("beta"));
    }

    private static String hardSigmoid(NodeContext c, String x) {
        return c.node("HardSigmoid", x)
                .with("alpha", c.real("alpha"))
                .with("beta", c.real("beta"))
                .output();
    }

    private static String gelu(NodeContext c) {
        String approximation = c.choice(
                "mode",
                "exact",
                Map.of("exact", "none", "tanh_approximation", "tanh", "sigmoid_approximation", "sigmoid"));
        return approximation.equals("sigmoid")
                ? scaled(c, "Sigmoid", c.x(), c.scalar(GELU_SIGMOID_SLOPE))
                : c.node("Gelu", c.x()).with("approximate", approximation).output();
    }

    private static String perChannel(NodeContext c, String key) {
        long[] shape = IntStream.range(1, c.rank())
                .mapToLong(axis -> axis == 1 ? -1 : 1)
                .toArray();
        return c.reshape(c.value(key), shape);
    }
}
