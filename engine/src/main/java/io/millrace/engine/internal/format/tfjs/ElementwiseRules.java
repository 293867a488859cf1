package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.tensor.DataType;
import java.util.Map;
import java.util.stream.Stream;

/** Arithmetic, comparisons and activations. */
final class ElementwiseRules {
    private static final Map<String, String> BINARY = Map.ofEntries(
            Map.entry("Add AddV2", "Add"),
            Map.entry("Sub", "Sub"),
            Map.entry("Mul", "Mul"),
            Map.entry("Pow", "Pow"),
            Map.entry("Maximum", "Max"),
            Map.entry("Minimum", "Min"),
            Map.entry("Equal", "Equal"),
            Map.entry("Less", "Less"),
            Map.entry("LessEqual", "LessOrEqual"),
            Map.entry("Greater", "Greater"),
            Map.entry("GreaterEqual", "GreaterOrEqual"),
            Map.entry("LogicalAnd", "And"),
            Map.entry("LogicalOr", "Or"),
            Map.entry("Prelu", "PRelu"));

    private ElementwiseRules() {}

    static void addTo(Rules rules) {
        Stream.of(
                        "Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Elu Erf Exp Floor Log Reciprocal Round Selu Sigmoid Sin Sinh Softplus Sqrt Tan Tanh IsInf"
                                .split(" "))
                .forEach(op -> rules.add(op, (g, c) -> g.map(op, c.reals(0))));
        Stream.of("Abs", "Neg", "Sign").forEach(op -> rules.add(op, (g, c) -> g.map(op, c.input(0))));
        rules.add(
                "Relu",
                (g, c) -> c.input(0).type().isFloating() ? g.map("Relu", c.input(0)) : g.apply("Max", c.input(0), 0));
        rules.add("Relu6", (g, c) -> relu6(g, c.input(0)));
        rules.add("LeakyRelu", (g, c) -> leakyRelu(g, c.reals(0), c.attributes().real("alpha", 0.2f)));
        rules.add("Rsqrt", (g, c) -> g.map("Reciprocal", g.map("Sqrt", c.reals(0))));
        rules.add("Square", (g, c) -> square(g, c.input(0)));
        rules.add("Expm1", (g, c) -> g.apply("Sub", g.map("Exp", c.reals(0)), 1));
        rules.add("Log1p", (g, c) -> g.map("Log", g.apply("Add", c.reals(0), 1)));
        rules.add("IsNan", (g, c) -> g.map("IsNaN", c.reals(0)));
        rules.add("IsFinite", (g, c) -> g.apply("Less", g.map("Abs", c.reals(0)), Double.POSITIVE_INFINITY));
        rules.add("LogicalNot", (g, c) -> g.map("Not", c.input(0)));
        rules.add("Cast", (g, c) -> g.cast(c.raw(0), c.attributes().type("DstT")));
        // TensorFlow.js computes with the values as they are.
        rules.add("FakeQuantWithMinMaxVars", (g, c) -> c.input(0));

        BINARY.forEach((ops, onnx) -> rules.add(ops, (g, c) -> g.apply(onnx, c.input(0), c.input(1))));
        rules.add("AddN", (g, c) -> c.inputs(1, c.count()).stream().reduce(c.input(0), (a, b) -> g.apply("Add", a, b)));
        rules.add("NotEqual", (g, c) -> g.map("Not", g.apply("Equal", c.input(0), c.input(1))));
        rules.add("SquaredDifference", (g, c) -> square(g, g.apply("Sub", c.input(0), c.input(1))));
        rules.add("Div RealDiv", (g, c) -> isIntegral(c) ? floorDiv(g, c) : g.apply("Div", c.input(0), c.input(1)));
        rules.add(
                "DivNoNan",
                (g, c) ->
                        g.select(g.apply("Equal", c.reals(1), 0), Value.real(0), g.map("Div", c.reals(0), c.reals(1))));
        rules.add("FloorDiv", ElementwiseRules::floorDiv);
        rules.add("FloorMod Mod", ElementwiseRules::floorMod);
        rules.add("Atan2", (g, c) -> atan2(g, c.reals(0), c.reals(1)));
        rules.add("ClipByValue", (g, c) -> g.apply("Min", g.apply("Max", c.input(0), c.input(1)), c.input(2)));
        rules.add("SelectV2", (g, c) -> g.select(c.input(0), c.input(1), c.input(2)));
        rules.add("Select", ElementwiseRules::selectRows);
    }

    static Value square(TensorOps g, Value x) {
        return g.map("Mul", x, x);
    }

    static Value relu6(TensorOps g, Value x) {
        return g.map("Clip", x, Value.scalar(x.type(), 0), Value.scalar(x.type(), 6));
    }

    static Value leakyRelu(TensorOps g, Value x, float alpha) {
        return g.node("LeakyRelu", x.stored()).with("alpha", alpha).value().orderedAs(x);
    }

    private static boolean isIntegral(NodeContext c) {
        return c.input(0).type() == DataType.INT64 && c.input(1).type() == DataType.INT64;
    }

    private static Value floorDiv(TensorOps g, NodeContext c) {
        return isIntegral(c)
                ? g.map("Div", g.map("Sub", c.input(0), floorMod(g, c)), c.input(1))
                : g.map("Floor", g.map("Div", c.reals(0), c.reals(1)));
    }

    private static Value floorMod(TensorOps g, NodeContext c) {
        if (!isIntegral(c)) {
            return g.map("Sub", c.reals(0), g.map("Mul", floorDiv(g, c), c.reals(1)));
        }
        return g.map("Mod", c.input(0), c.input(1));
    }

    private static Value atan2(TensorOps g, Value y, Value x) {
        Value halfTurn = g.select(g.apply("Less", y, 0), Value.real(-Math.PI), Value.real(Math.PI));
        Value angle = g.select(g.apply("Equal", y, 0), Value.real(0), g.map("Atan", g.map("Div", y, x)));
        // Unlike x itself, its reciprocal shows the sign of a zero.
        return g.select(g.apply("Less", g.map("Reciprocal", x), 0), g.map("Add", angle, halfTurn), angle);
    }

    /** A condition that is a vector chooses whole rows. */
    private static Value selectRows(TensorOps g, NodeContext c) {
        Value condition = c.input(0);
        while (condition.rank() > 0 && condition.rank() < c.input(1).rank()) {
            condition = g.unsqueeze(condition, -1);
        }
        return g.select(condition, c.input(1), c.input(2));
    }
}
