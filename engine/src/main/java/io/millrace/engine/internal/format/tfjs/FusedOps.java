package io.millrace.engine.internal.format.tfjs;

import java.util.List;

/** The bias and activation that the converter fuses into a convolution or a matrix product. */
final class FusedOps {
    static final List<String> STEPS =
            List.of("NoOp", "BiasAdd", "Relu", "Relu6", "Elu", "Sigmoid", "Tanh", "LeakyRelu", "Prelu");

    private FusedOps() {}

    /** Applies the node's {@code fused_ops}, whose arguments are its inputs from the third. */
    static Value apply(NodeContext c, Value product, DataFormat format) {
        Value y = product;
        int argument = 2;
        for (String step : c.attributes().texts("fused_ops")) {
            y = switch (step) {
                case "NoOp" -> y;
                case "BiasAdd" -> c.map("Add", y, format.perChannel(c, c.floats(argument++)));
                case "Prelu" -> c.map("PRelu", y, c.floats(argument++));
                case "Relu6" -> ElementwiseRules.relu6(c, y);
                case "LeakyRelu" ->
                    ElementwiseRules.leakyRelu(c, y, c.attributes().real("leakyrelu_alpha", 0.2f));
                default -> c.map(step, y);
            };
        }
        return y;
    }
}
