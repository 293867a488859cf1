package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.tensor.DataType;

/** Elementwise operators, unary and binary. */
final class ArithmeticRules {
    private ArithmeticRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.addRenamed(
                """
                abs=Abs acos=Acos asin=Asin atan=Atan atanh=Atanh ceil=Ceil cos=Cos cosh=Cosh erf=Erf exp=Exp
                floor=Floor logical_not=Not round=Round sign=Sign sin=Sin sinh=Sinh sqrt=Sqrt tan=Tan tanh=Tanh
                """,
                (c, op) -> c.add(op, c.x()));
        rules.addRenamed(
                """
                add=Add sub=Sub real_div=Div pow=Pow maximum=Max minimum=Min equal=Equal less=Less
                less_equal=LessOrEqual greater=Greater greater_equal=GreaterOrEqual
                logical_and=And logical_or=Or logical_xor=Xor
                """,
                ArithmeticRules::binary);
        rules.add("mul", c -> ActivationRules.hardSwish(c).orElseGet(() -> binary(c, "Mul")));
        rules.add("not_equal", c -> c.add("Not", binary(c, "Equal")));
        rules.add("square", c -> c.add("Mul", c.x(), c.x()));
        rules.add("exp2", c -> c.add("Pow", c.scalar(2), c.x()));
        rules.add("log", c -> c.add("Log", plusEpsilon(c, Float.MIN_VALUE)));
        rules.add("inverse", c -> c.add("Reciprocal", plusEpsilon(c, 1e-4)));
        rules.add("rsqrt", c -> c.add("Reciprocal", c.add("Sqrt", plusEpsilon(c, 1e-12))));
        rules.add("threshold", c -> c.add("Max", c.x(), c.value("alpha")));
        rules.add("clip", c -> c.add("Clip", c.x(), c.scalar(c.real("alpha")), c.scalar(c.real("beta"))));
        rules.add("floor_div", c -> c.floorDivide(c.result().type(), c.x(), c.value("y")));
        rules.add("mod", c -> c.floorMod(c.result().type(), c.x(), c.value("y")));
        rules.add("cast", c -> c.value("x", c.result().type()));
        rules.add("select", c -> c.select(c.result().type(), c.value("cond"), c.value("a"), c.value("b")));
        rules.add("quantize", c -> quantization(c, "QuantizeLinear", c.result().type()));
        rules.add(
                "dequantize",
                c -> quantization(c, "DequantizeLinear", c.spec("input").type()));
    }

    private static String binary(NodeContext c, String op) {
        return c.add(op, c.x(), c.value("y"));
    }

    private static String plusEpsilon(NodeContext c, double fallback) {
        double epsilon = c.real("epsilon", fallback);
        return epsilon == 0 ? c.x() : c.add("Add", c.x(), c.scalar(epsilon));
    }

    private static String quantization(NodeContext c, String op, DataType stored) {
        String zero = c.has("zero_point") ? c.value("zero_point") : c.graph().scalar(stored, 0);
        String zeros = c.add("Expand", zero, c.add("Shape", c.value("scale")));
        return c.node(op, c.value("input"), c.value("scale"), zeros)
                .with("axis", c.integer("axis", 0))
                .output();
    }
}
