package io.millrace.engine.internal.pass.normalize;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.Convolution;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.Tensor;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/** Folds a batch normalisation into the weights and bias of the convolution before it. */
public final class FoldBatchNorm {
    private FoldBatchNorm() {}

    public static GraphIndex apply(GraphIndex index) {
        return index.rewrite(node -> Optional.of(node)
                .filter(norm ->
                        norm.op().equals("BatchNormalization") && norm.outputs().size() == 1)
                .filter(norm -> index.isConsumedOnlyBy(norm.input(0), List.of(norm)))
                .filter(norm -> norm.inputs().stream().skip(1).allMatch(input -> index.constant(input)
                        .isPresent()))
                .flatMap(norm -> index.producer(norm.input(0)))
                .flatMap(producer -> Convolution.of(producer, index))
                .map(conv -> graph -> add(graph, conv, node, index)));
    }

    private static void add(GraphBuilder graph, Convolution conv, Node norm, GraphIndex index) {
        IntFunction<float[]> operand =
                position -> index.constant(norm.input(position)).orElseThrow().floats();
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
