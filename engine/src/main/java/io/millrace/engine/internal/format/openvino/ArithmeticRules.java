package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.tensor.DataType;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/** Functions of several tensors: element by element, and products of matrices. */
final class ArithmeticRules {
    private ArithmeticRules() {}

    static void addTo(Rules rules) {
        Map.of("Add", "Add", "Subtract", "Sub", "Multiply", "Mul", "Power", "Pow", "Maximum", "Max", "Minimum", "Min")
                .forEach((type, onnx) -> rules.one(type, op -> binary(op, onnx)));
        Map.of(
                        "Equal",
                        "Equal",
                        "Greater",
                        "Greater",
                        "GreaterEqual",
                        "GreaterOrEqual",
                        "Less",
                        "Less",
                        "LessEqual",
                        "LessOrEqual")
                .forEach((type, onnx) -> rules.one(type, op -> binary(op, onnx)));
        for (String logic : List.of("And", "Or", "Xor")) {
            rules.one("Logical" + logic, op -> binary(op, logic));
            rules.one("Bitwise" + logic, op -> binary(op, bitwise(op, logic)));
        }
        rules.one("BitwiseNot", op -> op.add(bitwise(op, "Not"), op.in(0)));
        rules.one("Divide", ArithmeticRules::divide);
        rules.one("Einsum", op -> op.node("Einsum", op.ins())
                .with("equation", op.text("equation", ""))
                .output());
        rules.one("FloorMod", op -> broadcast(op, (a, b) -> op.floorMod(op.type(0), a, b)));
        rules.one("MatMul", ArithmeticRules::matMul);
        rules.one(
                "Mod",
                op -> broadcast(
                        op, (a, b) -> op.node("Mod", a, b).with("fmod", 1).output()));
        rules.one("NotEqual", op -> op.add("Not", binary(op, "Equal")));
        rules.one("ScaledDotProductAttention", ArithmeticRules::attention);
        rules.one("Select", op -> broadcast(op, (condition, then) -> op.select(op.type(1), condition, then, op.in(2))));
        rules.one("SquaredDifference", op -> {
            String difference = binary(op, "Sub");
            return op.add("Mul", difference, difference);
        });
    }

    private static String binary(NodeContext op, String onnx) {
        return broadcast(op, (a, b) -> op.add(onnx, a, b));
    }

    private static String broadcast(NodeContext op, BinaryOperator<String> function) {
        op.choice("auto_broadcast", "numpy", "none", "explicit");
        return function.apply(op.in(0), op.in(1));
    }

    private static String bitwise(NodeContext op, String logic) {
        return op.type(0) == DataType.BOOL ? logic : "Bitwise" + logic;
    }

    private static String divide(NodeContext op) {
        return op.type(0).isFloating() || !op.flag("m_pythondiv", true)
                ? binary(op, "Div")
                : broadcast(op, (a, b) -> op.floorDivide(op.type(0), a, b));
    }

    private static String matMul(NodeContext op) {
        boolean first = op.flag("transpose_a", false) && op.rank(0) > 1;
        boolean second = op.flag("transpose_b", false) && op.rank(1) > 1;
        if (second && op.rank(0) == 2 && op.rank(1) == 2 && op.type(0).isFloating()) {
            return op.node("Gemm", op.in(0), op.in(1))
                    .with("transA", first)
                    .with("transB", true)
                    .output();
        }
        return op.add("MatMul", first ? transposed(op, 0) : op.in(0), second ? transposed(op, 1) : op.in(1));
    }

    private static String transposed(NodeContext op, int input) {
        return op.transposeMatrices(op.in(input), op.rank(input));
    }

    /** The inputs are the query, key and value, and then perhaps a mask and a scale. */
    private static String attention(NodeContext op) {
        op.refuseIf(op.has(5), "a sink");
        return op.attention(
                op.in(0), transposed(op, 1), op.in(2), op.has(4) ? op.in(4) : "", scores -> masked(op, scores));
    }

    private static String masked(NodeContext op, String scores) {
        if (op.flag("causal", false)) {
            String square = op.node("Shape", scores).with("start", -2).output();
            String never = op.add("Expand", op.scalar(-Float.MAX_VALUE), square);
            return op.add("Add", scores, op.add("Trilu", never, op.index(1)));
        }
        return op.has(3) ? op.masked(scores, op.in(3), op.type(3)) : scores;
    }
}
