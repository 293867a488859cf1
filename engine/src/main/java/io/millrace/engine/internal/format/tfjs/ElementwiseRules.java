package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.tensor.DataType;
import java.util.stream.Stream;

/** Arithmetic, comparisons and activations. */
final class ElementwiseRules {

    private ElementwiseRules() {}

    static void addTo(RuleTable<NodeContext, Operand> rules) {
        Stream.of(
                        "Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Elu Erf Exp Floor Log Reciprocal Round Selu Sigmoid Sin Sinh Softplus Sqrt Tan Tanh IsInf"
                                .split(" "))
                .forEach(op -> rules.add(op, c -> c.map(op, c.floats(0))));
        Stream.of("Abs", "Neg", "Sign").forEach(op -> rules.add(op, c -> c.map(op, c.input(0))));
        rules.add(
                "Relu",
                c -> c.input(0).type().isFloating() ? c.map("Relu", c.input(0)) : c.apply("Max", c.input(0), 0));
        rules.add("Relu6", c -> relu6(c, c.input(0)));
        rules.add("LeakyRelu", c -> leakyRelu(c, c.floats(0), c.attributes().real("alpha", 0.2f)));
        rules.add("Rsqrt", c -> c.map("Reciprocal", c.map("Sqrt", c.floats(0))));
        rules.add("Square", c -> square(c, c.input(0)));
        rules.add("Expm1", c -> c.apply("Sub", c.map("Exp", c.floats(0)), 1));
        rules.add("Log1p", c -> c.map("Log", c.apply("Add", c.floats(0), 1)));
        rules.add("IsNan", c -> c.map("IsNaN", c.floats(0)));
        rules.add("IsFinite", c -> c.apply("Less", c.map("Abs", c.floats(0)), Double.POSITIVE_INFINITY));
        rules.add("LogicalNot", c -> c.map("Not", c.input(0)));
        rules.add("Cast", c -> c.cast(c.raw(0), c.attributes().type("DstT")));
        // TensorFlow.js ignores this operator too.
        rules.add("FakeQuantWithMinMaxVars", c -> c.input(0));

        rules.addRenamed(
                """
                Add=Add AddV2=Add Sub=Sub Mul=Mul Pow=Pow Maximum=Max Minimum=Min Equal=Equal Less=Less Prelu=PRelu
                LessEqual=LessOrEqual Greater=Greater GreaterEqual=GreaterOrEqual LogicalAnd=And LogicalOr=Or
                """,
                (c, op) -> c.apply(op, c.input(0), c.input(1)));
        rules.add("AddN", c -> c.inputs(1, c.inputCount()).stream().reduce(c.input(0), (a, b) -> c.apply("Add", a, b)));
        rules.add("NotEqual", c -> c.map("Not", c.apply("Equal", c.input(0), c.input(1))));
        rules.add("SquaredDifference", c -> square(c, c.apply("Sub", c.input(0), c.input(1))));
        rules.add("Div RealDiv", c -> isIntegral(c) ? floorDiv(c) : c.apply("Div", c.input(0), c.input(1)));
        rules.add(
                "DivNoNan",
                c -> c.select(c.apply("Equal", c.floats(1), 0), Value.real(0), c.map("Div", c.floats(0), c.floats(1))));
        rules.add("FloorDiv", ElementwiseRules::floorDiv);
        rules.add("FloorMod Mod", ElementwiseRules::floorMod);
        rules.add("Atan2", c -> atan2(c, c.floats(0), c.floats(1)));
        rules.add("ClipByValue", c -> c.apply("Min", c.apply("Max", c.input(0), c.input(1)), c.input(2)));
        rules.add("SelectV2", c -> c.select(c.input(0), c.input(1), c.input(2)));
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

    private static Value floorDiv(NodeContext c) {
        return isIntegral(c)
                ? c.map("Div", c.map("Sub", c.input(0), floorMod(c)), c.input(1))
                : c.map("Floor", c.map("Div", c.floats(0), c.floats(1)));
    }

    private static Value floorMod(NodeContext c) {
        if (!isIntegral(c)) {
            return c.map("Sub", c.floats(0), c.map("Mul", floorDiv(c), c.floats(1)));
        }
        return c.map("Mod", c.input(0), c.input(1));
    }

    private static Value atan2(TensorOps g, Value y, Value x) {
        Value halfTurn = g.select(g.apply("Less", y, 0), Value.real(-Math.PI), Value.real(Math.PI));
        Value angle = g.select(g.apply("Equal", y, 0), Value.real(0), g.map("Atan", g.map("Div", y, x)));
        // Unlike x itself, its reciprocal shows the sign of a zero.
        return g.select(g.apply("Less", g.map("Reciprocal", x), 0), g.map("Add", angle, halfTurn), angle);
    }

    /** A condition that is a vector chooses whole rows. */
    private static Value selectRows(NodeContext c) {
        Value condition = c.input(0);
        while (condition.rank() > 0 && condition.rank() < c.input(1).rank()) {
            condition = c.unsqueeze(condition, -1);
        }
        return c.select(condition, c.input(1), c.input(2));
    }
}
