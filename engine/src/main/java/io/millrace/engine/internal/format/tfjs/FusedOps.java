package io.millrace.engine.internal.format.tfjs;

import java.util.List;

/** The bias and activation that the converter folds into a convolution or a matrix product. */
final class FusedOps {
    static final List<String> STEPS =
            List.of("NoOp", "BiasAdd", "Relu", "Relu6", "Elu", "Sigmoid", "Tanh", "LeakyRelu", "Prelu");

    private FusedOps() {}

    /** Applies the node's {@code fused_ops}, whose arguments are its inputs from the third. */
    static Value apply(TensorOps g, NodeContext c, Value product, DataFormat channels) {
        Value y = product;
        int argument = 2;
        for (String step : c.attributes().texts("fused_ops")) {
            y = switch (step) {
                case "NoOp" -> y;
                case "BiasAdd" -> g.map("Add", y, channels.along(g, c.reals(argument++)));
                case "Prelu" -> g.map("PRelu", y, c.reals(argument++));
                case "Relu6" -> ElementwiseRules.relu6(g, y);
                case "LeakyRelu" ->
                    ElementwiseRules.leakyRelu(g, y, c.attributes().real("leakyrelu_alpha", 0.2f));
                default -> g.map(step, y);
            };
        }
        return y;
    }
}
