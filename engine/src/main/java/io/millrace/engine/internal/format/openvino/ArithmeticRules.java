package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.tensor.DataType;
import java.util.List;
import java.util.function.BinaryOperator;

/** Binary elementwise layers, matrix products and attention. */
final class ArithmeticRules {
    private ArithmeticRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.addRenamed(
                """
                Add=Add Subtract=Sub Multiply=Mul Power=Pow Maximum=Max Minimum=Min Equal=Equal Greater=Greater
                GreaterEqual=GreaterOrEqual Less=Less LessEqual=LessOrEqual
                """,
                ArithmeticRules::binary);
        for (String logic : List.of("And", "Or", "Xor")) {
            rules.add("Logical" + logic, c -> binary(c, logic));
            rules.add("Bitwise" + logic, c -> binary(c, bitwise(c, logic)));
        }
        rules.add("BitwiseNot", c -> c.add(bitwise(c, "Not"), c.input(0)));
        rules.add("Divide", ArithmeticRules::divide);
        rules.add("Einsum", c -> c.node("Einsum", c.inputs())
                .with("equation", c.text("equation", ""))
                .output());
        rules.add("FloorMod", c -> broadcast(c, (a, b) -> c.floorMod(c.type(0), a, b)));
        rules.add("MatMul", ArithmeticRules::matMul);
        rules.add(
                "Mod",
                c -> broadcast(c, (a, b) -> c.node("Mod", a, b).with("fmod", 1).output()));
        rules.add("NotEqual", c -> c.add("Not", binary(c, "Equal")));
        rules.add("ScaledDotProductAttention", ArithmeticRules::attention);
        rules.add("Select", c -> broadcast(c, (condition, then) -> c.select(c.type(1), condition, then, c.input(2))));
        rules.add("SquaredDifference", c -> {
            String difference = binary(c, "Sub");
            return c.add("Mul", difference, difference);
        });
    }

    private static String binary(NodeContext c, String op) {
        return broadcast(c, (a, b) -> c.add(op, a, b));
    }

    private static String broadcast(NodeContext c, BinaryOperator<String> function) {
        c.choice("auto_broadcast", "numpy", "none", "explicit");
        return function.apply(c.input(0), c.input(1));
    }

    private static String bitwise(NodeContext c, String logic) {
        return c.type(0) == DataType.BOOL ? logic : "Bitwise" + logic;
    }

    private static String divide(NodeContext c) {
        return c.type(0).isFloating() || !c.flag("m_pythondiv", true)
                ? binary(c, "Div")
                : broadcast(c, (a, b) -> c.floorDivide(c.type(0), a, b));
    }

    private static String matMul(NodeContext c) {
        boolean first = c.flag("transpose_a", false) && c.rank(0) > 1;
        boolean second = c.flag("transpose_b", false) && c.rank(1) > 1;
        if (second && c.rank(0) == 2 && c.rank(1) == 2 && c.type(0).isFloating()) {
            return c.node("Gemm", c.input(0), c.input(1))
                    .with("transA", first)
                    .with("transB", true)
                    .output();
        }
        return c.add("MatMul", first ? transposed(c, 0) : c.input(0), second ? transposed(c, 1) : c.input(1));
    }

    private static String transposed(NodeContext c, int input) {
        return c.transposeMatrices(c.input(input), c.rank(input));
    }

    /** The inputs are the query, key and value, and then perhaps a mask and a scale. */
    private static String attention(NodeContext c) {
        c.refuseIf(c.has(5), "a sink");
        return c.attention(
                c.input(0), transposed(c, 1), c.input(2), c.has(4) ? c.input(4) : "", scores -> masked(c, scores));
    }

    private static String masked(NodeContext c, String scores) {
        if (c.flag("causal", false)) {
            String square = c.node("Shape", scores).with("start", -2).output();
            String never = c.add("Expand", c.scalar(-Float.MAX_VALUE), square);
            return c.add("Add", scores, c.add("Trilu", never, c.index(1)));
        }
        return c.has(3) ? c.masked(scores, c.input(3), c.type(3)) : scores;
    }
}
