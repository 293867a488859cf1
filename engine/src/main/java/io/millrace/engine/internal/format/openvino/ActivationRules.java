package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.tensor.DataType;
import java.util.Map;
import java.util.stream.Stream;

/** Functions of one tensor that keep its shape. */
final class ActivationRules {
    private ActivationRules() {}

    static void addTo(Rules rules) {
        Stream.of("Abs", "Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Cos", "Cosh", "Erf", "Exp", "IsNaN", "Log")
                .forEach(type -> rules.one(type, op -> op.add(type, op.in(0))));
        Stream.of("Mish", "Sigmoid", "Sign", "Sin", "Sinh", "Tan", "Tanh")
                .forEach(type -> rules.one(type, op -> op.add(type, op.in(0))));
        Map.of(
                        "HSwish",
                        "HardSwish",
                        "LogicalNot",
                        "Not",
                        "Negative",
                        "Neg",
                        "SoftPlus",
                        "Softplus",
                        "SoftSign",
                        "Softsign")
                .forEach((type, onnx) -> rules.one(type, op -> op.add(onnx, op.in(0))));
        rules.one("Ceiling", op -> rounded(op, "Ceil"));
        rules.one("Clamp", ActivationRules::clamp);
        rules.one(
                "Elu",
                op -> op.node("Elu", op.in(0)).with("alpha", op.real("alpha")).output());
        rules.one("Floor", op -> rounded(op, "Floor"));
        rules.one("Gelu", op -> op.node("Gelu", op.in(0))
                .with(
                        "approximate",
                        op.choice("approximation_mode", "erf", "tanh").replace("erf", "none"))
                .output());
        rules.one("HSigmoid", op -> hardSigmoid(op, 1 / 6.0, 0.5));
        rules.one(
                "HardSigmoid",
                op -> hardSigmoid(
                        op, op.constant(1).getDouble(0), op.constant(2).getDouble(0)));
        rules.one("IsFinite", op -> op.add("Less", op.add("Abs", op.in(0)), op.scalar(Double.POSITIVE_INFINITY)));
        rules.one("IsInf", op -> op.node("IsInf", op.in(0))
                .with("detect_negative", op.flag("detect_negative", true))
                .with("detect_positive", op.flag("detect_positive", true))
                .output());
        rules.one("LogSoftmax", op -> alongAxis(op, "LogSoftmax"));
        rules.one("PReLU", ActivationRules::parametricRelu);
        rules.one(
                "ReLU",
                op -> op.type(0).isFloating()
                        ? op.add("Relu", op.in(0))
                        : op.add("Max", op.in(0), op.graph().scalar(op.type(0), 0)));
        rules.one("Round", ActivationRules::round);
        rules.one("Selu", op -> op.node("Selu", op.in(0))
                .with("alpha", op.constant(1).getDouble(0))
                .with("gamma", op.constant(2).getDouble(0))
                .output());
        rules.one("SoftMax", op -> alongAxis(op, "Softmax"));
        rules.one("Sqrt", op -> op.add("Sqrt", op.in(0)));
        rules.one("Swish", ActivationRules::swish);
    }

    private static String alongAxis(NodeContext op, String onnx) {
        return op.node(onnx, op.in(0)).with("axis", op.integer("axis", 1)).output();
    }

    private static String rounded(NodeContext op, String onnx) {
        return op.type(0).isFloating() ? op.add(onnx, op.in(0)) : op.in(0);
    }

    private static String round(NodeContext op) {
        String mode = op.choice("mode", "half_to_even", "half_away_from_zero");
        if (mode.equals("half_to_even") || !op.type(0).isFloating()) {
            return rounded(op, "Round");
        }
        String magnitude = op.add("Floor", op.add("Add", op.add("Abs", op.in(0)), op.scalar(Math.nextDown(0.5f))));
        return op.add("Mul", op.add("Sign", op.in(0)), magnitude);
    }

    private static String clamp(NodeContext op) {
        if (op.type(0).isFloating()) {
            return op.add("Clip", op.in(0), op.scalar(op.real("min")), op.scalar(op.real("max")));
        }
        String min = op.graph().scalar(DataType.INT64, Math.ceil(op.real("min")));
        String max = op.graph().scalar(DataType.INT64, Math.floor(op.real("max")));
        return op.cast(op.add("Clip", op.in(0, DataType.INT64), min, max), op.type(0));
    }

    private static String hardSigmoid(NodeContext op, double alpha, double beta) {
        return op.node("HardSigmoid", op.in(0))
                .with("alpha", alpha)
                .with("beta", beta)
                .output();
    }

    /** A vector of slopes as long as the channel axis belongs to that axis; any other shape is broadcast. */
    private static String parametricRelu(NodeContext op) {
        if (op.isConstant(1) && op.constant(1).count() == 1) {
            return op.node("LeakyRelu", op.in(0))
                    .with("alpha", op.constant(1).getDouble(0))
                    .output();
        }
        boolean perChannel =
                op.shape(1).length == 1 && op.rank(0) > 2 && (op.shape(0)[1] < 0 || op.shape(0)[1] == op.shape(1)[0]);
        return op.add("PRelu", op.in(0), perChannel ? NormalizationRules.perChannel(op, 1) : op.in(1));
    }

    private static String swish(NodeContext op) {
        boolean plain = !op.has(1) || (op.isConstant(1) && op.constant(1).getDouble(0) == 1);
        return op.add("Mul", op.in(0), op.add("Sigmoid", plain ? op.in(0) : op.add("Mul", op.in(0), op.in(1))));
    }
}
