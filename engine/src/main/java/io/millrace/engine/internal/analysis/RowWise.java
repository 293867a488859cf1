package io.millrace.engine.internal.analysis;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;
import java.util.Set;

/**
 * Recognises the classical models that treat each row of a table alone, from their operators. A trial on noise cannot
 * show that for them: it seldom reaches a tree's other leaves, and an encoder refuses a category that it does not know.
 */
public final class RowWise {
    private static final String CLASSICAL = "ai.onnx.ml:";
    private static final Set<String> ELEMENTWISE = Set.of(
            ("Abs Add And Cast Clip Div Equal Exp Greater Identity IsNaN Less Log Max Min Mul Neg Not Or Pow Relu"
                            + " Sigmoid Sqrt Sub Sum Tanh Where com.microsoft:Tokenizer")
                    .split(" "));

    private RowWise() {}

    public static boolean holdsFor(Graph graph) {
        if (!graph.inputs().stream().allMatch(RowWise::isColumns)
                || graph.nodes().stream().noneMatch(node -> node.op().startsWith(CLASSICAL))) {
            return false;
        }
        GraphIndex index = new GraphIndex(graph);
        return graph.nodes().stream().allMatch(node -> keepsRowsApart(node, index));
    }

    /** A classical operator takes a list of numbers for one row, but a list of strings is a column. */
    private static boolean isColumns(TensorSpec input) {
        return (input.rank() == 2 || (input.rank() == 1 && input.type() == DataType.STRING)) && input.shape()[0] < 0;
    }

    private static boolean keepsRowsApart(Node node, GraphIndex index) {
        return switch (node.op()) {
            case "ArgMax", "Concat", "Gather" -> isWithinRows(node, node.integer("axis", 0), index);
            case "Softmax" -> isWithinRows(node, node.integer("axis", -1), index);
            case "Flatten" -> node.integer("axis", 1) == 1;
            case "ReduceLogSumExp", "ReduceMax", "ReduceMean", "ReduceSum" ->
                index.integers(node, "axes", 1)
                        .filter(axes -> axes.length > 0
                                && Arrays.stream(axes).allMatch(axis -> isWithinRows(node, axis, index)))
                        .isPresent();
            case "StringNormalizer" -> !node.attributes().containsKey("stopwords");
            case "TfIdfVectorizer" ->
                index.producer(node.input(0), "Flatten").isPresent() || isWithinRows(node, -1, index);
            case "MatMul" ->
                index.constant(node.input(1)).isPresent()
                        && index.spec(node.input(0)).rank() != 1;
            case "Reshape" ->
                index.constant(node.input(1))
                        .filter(shape -> shape.count() > 0 && shape.getLong(0) == -1)
                        .isPresent();
            case CLASSICAL + "Normalizer" -> index.spec(node.input(0)).rank() != 1;
            default -> node.op().startsWith(CLASSICAL) || ELEMENTWISE.contains(node.op());
        };
    }

    private static boolean isWithinRows(Node node, long axis, GraphIndex index) {
        return axis > 0 || (axis < 0 && index.spec(node.input(0)).rank() + axis > 0);
    }
}
