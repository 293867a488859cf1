package io.millrace.engine.internal.chunked.derive;

import io.millrace.engine.internal.graph.Node;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/** Derives a {@link StepGraph} from a traced graph, with one rule for each operator. */
public final class StepDeriver {
    private static final Map<String, BiConsumer<Node, StepBuilder>> RULES = new HashMap<>();

    static {
        rule(
                FramewiseRules::elementwise,
                "Abs Acos Acosh Add And Asin Asinh Atan Atanh Cast Ceil Celu Clip Cos Cosh DequantizeLinear Div Dropout"
                        + " Elu Equal Erf Exp Floor Gelu Greater GreaterOrEqual HardSigmoid HardSwish Identity IsInf"
                        + " IsNaN LeakyRelu Less LessOrEqual Log Max Mean Min Mish Mod Mul Neg Not Or Pow PRelu"
                        + " QuantizeLinear Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softplus Softsign"
                        + " Sqrt Sub Sum Swish Tan Tanh ThresholdedRelu Where Xor com.microsoft:Gelu"
                        + " com.microsoft:QuickGelu");
        rule(FramewiseRules::normalization, "LayerNormalization RMSNormalization LpNormalization Softmax LogSoftmax");
        rule(
                FramewiseRules::reduction,
                "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum"
                        + " ReduceSumSquare");
        rule(FramewiseRules::batchNormalization, "BatchNormalization");
        rule(FramewiseRules::matMul, "MatMul");
        rule(FramewiseRules::gemm, "Gemm");
        rule(LayoutRules::reshape, "Reshape Flatten Squeeze Unsqueeze");
        rule(LayoutRules::transpose, "Transpose");
        rule(LayoutRules::concat, "Concat");
        rule(SlicingRules::select, "Slice Split Pad Tile Expand");
        rule(SlicingRules::gather, "Gather");
        rule(TemporalConvRules::convolution, "Conv");
        rule(TemporalConvRules::transposed, "ConvTranspose");
        rule(TemporalConvRules::resize, "Resize Upsample");
        rule(RecurrentState::rewrite, "LSTM GRU RNN");
    }

    private StepDeriver() {}

    /**
     * Derives the step graph.
     *
     * @throws NotStreamableException with the first node for which no state can be derived
     */
    public static StepGraph apply(Trace trace) {
        StepBuilder step = new StepBuilder(trace);
        for (Node node : trace.inputDependentNodes()) {
            BiConsumer<Node, StepBuilder> rule = RULES.get(node.op());
            if (rule == null) {
                throw new NotStreamableException("no state can be derived for " + node);
            }
            try {
                step.graph().scope(node.name());
                rule.accept(node, step);
            } catch (NotStreamableException e) {
                throw new NotStreamableException("no state can be derived for " + node + ": " + e.getMessage());
            }
        }
        return step.build();
    }

    private static void rule(BiConsumer<Node, StepBuilder> rule, String operators) {
        Pattern.compile(" ").splitAsStream(operators).forEach(operator -> RULES.put(operator, rule));
    }
}
