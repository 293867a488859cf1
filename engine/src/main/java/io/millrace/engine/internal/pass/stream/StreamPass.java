package io.millrace.engine.internal.pass.stream;

import io.millrace.engine.internal.graph.Node;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/** Derives the step from a traced graph, one node at a time. */
public final class StreamPass {
    private static final Map<String, BiConsumer<Node, StepBuilder>> RULES = new HashMap<>();

    static {
        rule(
                Framewise::elementwise,
                "Abs Acos Acosh Add And Asin Asinh Atan Atanh Cast Ceil Celu Clip Cos Cosh DequantizeLinear Div Dropout"
                        + " Elu Equal Erf Exp Floor Gelu Greater GreaterOrEqual HardSigmoid HardSwish Identity IsInf"
                        + " IsNaN LeakyRelu Less LessOrEqual Log Max Mean Min Mish Mod Mul Neg Not Or Pow PRelu"
                        + " QuantizeLinear Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softplus Softsign"
                        + " Sqrt Sub Sum Swish Tan Tanh ThresholdedRelu Where Xor com.microsoft:Gelu"
                        + " com.microsoft:QuickGelu");
        rule(Framewise::normalization, "LayerNormalization RMSNormalization LpNormalization Softmax LogSoftmax");
        rule(
                Framewise::reduction,
                "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum"
                        + " ReduceSumSquare");
        rule(Framewise::batchNormalization, "BatchNormalization");
        rule(Framewise::matMul, "MatMul");
        rule(Framewise::gemm, "Gemm");
        rule(Layouts::reshape, "Reshape Flatten Squeeze Unsqueeze");
        rule(Layouts::transpose, "Transpose");
        rule(Layouts::concat, "Concat");
        rule(Selections::select, "Slice Split Pad Tile Expand");
        rule(Selections::gather, "Gather");
        rule(Convolutions::convolution, "Conv");
        rule(Convolutions::transposed, "ConvTranspose");
        rule(Convolutions::resize, "Resize Upsample");
        rule(Recurrence::rewrite, "LSTM GRU RNN");
    }

    private StreamPass() {}

    /**
     * The step of a graph.
     *
     * @throws Obstacle which names the first node for which no state can be derived
     */
    public static StepGraph apply(Trace trace) {
        StepBuilder step = new StepBuilder(trace);
        for (Node node : trace.flowingNodes()) {
            BiConsumer<Node, StepBuilder> rule = RULES.get(node.op());
            if (rule == null) {
                throw new Obstacle("no state can be derived for " + node);
            }
            try {
                step.graph().scope(node.name());
                rule.accept(node, step);
            } catch (RuntimeException e) {
                // A rule that trips over a use which it does not foresee must cost only speed, since other ways remain.
                throw new Obstacle("no state can be derived for " + node + ": " + e.getMessage());
            }
        }
        return step.build();
    }

    private static void rule(BiConsumer<Node, StepBuilder> rule, String operators) {
        Pattern.compile(" ").splitAsStream(operators).forEach(operator -> RULES.put(operator, rule));
    }
}
