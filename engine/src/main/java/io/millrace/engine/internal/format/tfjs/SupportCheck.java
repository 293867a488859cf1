package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.internal.format.UnsupportedFeatureException;
import io.millrace.engine.tensor.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Finds unsupported features without running a node's rule. A TensorFlow.js graph declares no shapes, so the rules of
 * the nodes after a refused one cannot run; these checks still reach them.
 */
final class SupportCheck {
    /** The supported values of string attributes, whichever operator has them. */
    private static final Map<String, List<String>> CHOICES = Map.of(
            "padding", List.of("SAME", "VALID", "EXPLICIT"),
            "data_format", List.of("NHWC", "NCHW", "NDHWC", "NCDHW"),
            "mode", List.of("REFLECT", "SYMMETRIC"),
            "method", List.of("bilinear", "nearest"),
            "fused_ops", FusedOps.STEPS);

    /** Operators that need no rule, because their values come from outside the graph. */
    private static final List<String> SOURCES = List.of("Const", "Placeholder", GraphFunction.PARAMETER);

    /** Attributes that name the type of an operator's output. */
    private static final List<String> TYPES = List.of("dtype", "DstT", "element_dtype");

    private SupportCheck() {}

    /** What is unsupported in a node's operator and attributes. */
    static List<String> ofDefinition(Wire.NodeDef node) {
        if (Rules.ALL.find(node.getOp()).isEmpty() && !SOURCES.contains(node.getOp())) {
            return List.of(node.getOp());
        }
        List<String> found = new ArrayList<>();
        Attributes attributes = new Attributes(node);
        CHOICES.forEach((key, choices) -> Stream.concat(
                        attributes.texts(key).stream(), Stream.of(attributes.text(key, choices.get(0))))
                .filter(value -> !choices.contains(value))
                .forEach(value -> found.add(node.getOp() + " with " + key + " '" + value + "'")));
        TYPES.stream()
                .filter(key -> attributes.type(key) == DataType.UNDEFINED)
                .forEach(key -> found.add(node.getOp() + " of type " + attributes.wireType(key)));
        return found;
    }

    /**
     * Makes the checks of a node's rule that do not need its refused inputs.
     *
     * @throws UnsupportedFeatureException as the rule would
     */
    static void ofRemainingInputs(NodeContext c) {
        for (int index : constantInputs(c)) {
            if (c.operand(index) instanceof Value) {
                c.constants(index);
            }
        }
        for (String key : List.of("strides", "ksize", "dilations")) {
            int rank = c.attributes().integers(key).length;
            if (rank > 2) {
                Window.sizes(c, DataFormat.of(c, rank), key);
            }
        }
    }

    /** The inputs that a node's rule reads at import: axes, permutations and the like. */
    private static List<Integer> constantInputs(NodeContext c) {
        return switch (c.definition().getOp()) {
            case "Concat", "Split" -> List.of(0);
            case "Sum", "Mean", "Max", "Min", "Prod", "EuclideanNorm", "Any", "All", "ArgMax", "ArgMin" -> List.of(1);
            case "ExpandDims", "Transpose", "ReverseV2", "SpaceToBatchND", "BatchToSpaceND", "RFFT" -> List.of(1);
            case "MirrorPad" -> c.attributes().text("mode", "").equals("SYMMETRIC") ? List.of(1) : List.of();
            case "MatrixBandPart" -> List.of(1, 2);
            case "GatherV2", "SplitV" -> List.of(2);
            case "StridedSlice", "CropAndResize" -> List.of(3);
            case "ConcatV2" -> List.of(c.inputCount() - 1);
            default -> List.of();
        };
    }
}
