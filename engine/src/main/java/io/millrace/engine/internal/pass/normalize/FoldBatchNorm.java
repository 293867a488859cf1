package io.millrace.engine.internal.pass.normalize;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.Convolution;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.Tensor;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/** Multiplies a batch normalisation into the weights of the convolution before it. */
public final class FoldBatchNorm {
    private FoldBatchNorm() {}

    public static GraphIndex apply(GraphIndex survey) {
        return survey.rewrite(node -> Optional.of(node)
                .filter(norm ->
                        norm.op().equals("BatchNormalization") && norm.outputs().size() == 1)
                .filter(norm -> survey.isOnlyFor(norm.input(0), List.of(norm)))
                .filter(norm -> norm.inputs().stream().skip(1).allMatch(input -> survey.constant(input)
                        .isPresent()))
                .flatMap(norm -> survey.writer(norm.input(0)))
                .flatMap(writer -> Convolution.of(writer, survey))
                .map(conv -> graph -> add(graph, conv, node, survey)));
    }

    private static void add(GraphBuilder graph, Convolution conv, Node norm, GraphIndex survey) {
        IntFunction<float[]> operand =
                index -> survey.constant(norm.input(index)).orElseThrow().floats();
        float[] gain = operand.apply(1);
        float[] offset = operand.apply(2);
        float[] mean = operand.apply(3);
        float[] variance = operand.apply(4);
        float[] weights = conv.weights().floats();
        float[] bias = conv.bias().floats();
        int filterSize = weights.length / bias.length;
        for (int channel = 0; channel < bias.length; channel++) {
            float scale = gain[channel] / (float) Math.sqrt(variance[channel] + norm.real("epsilon", 1e-5f));
            bias[channel] = (bias[channel] - mean[channel]) * scale + offset[channel];
            for (int i = channel * filterSize; i < (channel + 1) * filterSize; i++) {
                weights[i] *= scale;
            }
        }
        String scaled = graph.constant(Tensor.of(weights, conv.weights().shape()));
        graph.add(conv.node()
                .withInputs(List.of(conv.input(), scaled, graph.floats(bias)))
                .withOutputs(norm.outputs()));
    }
}
