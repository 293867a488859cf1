package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.tensor.DataType;
import java.util.stream.Stream;

/** Activations and other unary elementwise layers. */
final class ActivationRules {
    private ActivationRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        Stream.of("Abs Acos Acosh Asin Asinh Atan Atanh Cos Cosh Erf Exp IsNaN Log Mish Sigmoid Sign Sin Sinh Tan Tanh"
                        .split(" "))
                .forEach(op -> rules.add(op, c -> c.add(op, c.input(0))));
        rules.addRenamed(
                "HSwish=HardSwish LogicalNot=Not Negative=Neg SoftPlus=Softplus SoftSign=Softsign",
                (c, op) -> c.add(op, c.input(0)));
        rules.add("Ceiling", c -> rounded(c, "Ceil"));
        rules.add("Clamp", ActivationRules::clamp);
        rules.add(
                "Elu",
                c -> c.node("Elu", c.input(0)).with("alpha", c.real("alpha")).output());
        rules.add("Floor", c -> rounded(c, "Floor"));
        rules.add("Gelu", c -> c.node("Gelu", c.input(0))
                .with(
                        "approximate",
                        c.choice("approximation_mode", "erf", "tanh").replace("erf", "none"))
                .output());
        rules.add("HSigmoid", c -> hardSigmoid(c, 1 / 6.0, 0.5));
        rules.add(
                "HardSigmoid",
                c -> hardSigmoid(c, c.constant(1).getDouble(0), c.constant(2).getDouble(0)));
        rules.add("IsFinite", c -> c.add("Less", c.add("Abs", c.input(0)), c.scalar(Double.POSITIVE_INFINITY)));
        rules.add("IsInf", c -> c.node("IsInf", c.input(0))
                .with("detect_negative", c.flag("detect_negative", true))
                .with("detect_positive", c.flag("detect_positive", true))
                .output());
        rules.add("LogSoftmax", c -> alongAxis(c, "LogSoftmax"));
        rules.add("PReLU", ActivationRules::parametricRelu);
        rules.add(
                "ReLU",
                c -> c.type(0).isFloating()
                        ? c.add("Relu", c.input(0))
                        : c.add("Max", c.input(0), c.graph().scalar(c.type(0), 0)));
        rules.add("Round", ActivationRules::round);
        rules.add("Selu", c -> c.node("Selu", c.input(0))
                .with("alpha", c.constant(1).getDouble(0))
                .with("gamma", c.constant(2).getDouble(0))
                .output());
        rules.add("SoftMax", c -> alongAxis(c, "Softmax"));
        rules.add("Sqrt", c -> c.add("Sqrt", c.input(0)));
        rules.add("Swish", ActivationRules::swish);
    }

    private static String alongAxis(NodeContext c, String op) {
        return c.node(op, c.input(0)).with("axis", c.integer("axis", 1)).output();
    }

    private static String rounded(NodeContext c, String op) {
        return c.type(0).isFloating() ? c.add(op, c.input(0)) : c.input(0);
    }

    private static String round(NodeContext c) {
        String mode = c.choice("mode", "half_to_even", "half_away_from_zero");
        if (mode.equals("half_to_even") || !c.type(0).isFloating()) {
            return rounded(c, "Round");
        }
        String magnitude = c.add("Floor", c.add("Add", c.add("Abs", c.input(0)), c.scalar(Math.nextDown(0.5f))));
        return c.add("Mul", c.add("Sign", c.input(0)), magnitude);
    }

    private static String clamp(NodeContext c) {
        if (c.type(0).isFloating()) {
            return c.add("Clip", c.input(0), c.scalar(c.real("min")), c.scalar(c.real("max")));
        }
        String min = c.graph().scalar(DataType.INT64, Math.ceil(c.real("min")));
        String max = c.graph().scalar(DataType.INT64, Math.floor(c.real("max")));
        return c.cast(c.add("Clip", c.input(0, DataType.INT64), min, max), c.type(0));
    }

    private static String hardSigmoid(NodeContext c, double alpha, double beta) {
        return c.node("HardSigmoid", c.input(0))
                .with("alpha", alpha)
                .with("beta", beta)
                .output();
    }

    /** A vector of slopes as long as the channel axis belongs to that axis; any other shape is broadcast. */
    private static String parametricRelu(NodeContext c) {
        if (c.isConstant(1) && c.constant(1).count() == 1) {
            return c.node("LeakyRelu", c.input(0))
                    .with("alpha", c.constant(1).getDouble(0))
                    .output();
        }
        boolean perChannel =
                c.shape(1).length == 1 && c.rank(0) > 2 && (c.shape(0)[1] < 0 || c.shape(0)[1] == c.shape(1)[0]);
        return c.add("PRelu", c.input(0), perChannel ? NormalizationRules.perChannel(c, 1) : c.input(1));
    }

    private static String swish(NodeContext c) {
        boolean plain = !c.has(1) || (c.isConstant(1) && c.constant(1).getDouble(0) == 1);
        return c.add("Mul", c.input(0), c.add("Sigmoid", plain ? c.input(0) : c.add("Mul", c.input(0), c.input(1))));
    }
}
