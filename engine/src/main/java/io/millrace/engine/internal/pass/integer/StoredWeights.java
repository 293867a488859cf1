package io.millrace.engine.internal.pass.integer;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.Convolution;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.Optional;

/** Reads a convolution's weights and bias, be they floats, or integers behind a {@code DequantizeLinear}. */
final class StoredWeights {
    private StoredWeights() {}

    static Optional<Convolution> convolution(Node node, GraphIndex index) {
        return floats(node.input(1), index)
                .filter(weights -> weights.rank() == 4 && weights.count() > 0)
                .flatMap(weights -> (node.input(2).isEmpty()
                                ? Optional.of(Tensor.zeros(DataType.FLOAT32, weights.length(0)))
                                : floats(node.input(2), index))
                        .map(bias -> new Convolution(node, weights, bias)));
    }

    private static Optional<Tensor> floats(String value, GraphIndex index) {
        return index.constant(value)
                .filter(tensor -> tensor.type() == DataType.FLOAT32)
                .or(() -> index.producer(value, "DequantizeLinear").flatMap(node -> dequantised(node, index)));
    }

    private static Optional<Tensor> dequantised(Node node, GraphIndex index) {
        Tensor stored = index.constant(node.input(0)).orElse(null);
        Tensor scales = index.constant(node.input(1)).orElse(null);
        Tensor zeroPoints = node.input(2).isEmpty()
                ? Tensor.zeros(DataType.INT8)
                : index.constant(node.input(2)).orElse(null);
        if (stored == null
                || scales == null
                || zeroPoints == null
                || !isWhole(stored.type())
                || scales.type() != DataType.FLOAT32
                || node.integer("block_size", 0) != 0
                || (scales.count() > 1 && node.integer("axis", 1) != 0)) {
            return Optional.empty();
        }
        float[] values = stored.cast(DataType.FLOAT32).floats();
        float[] scale = scales.floats();
        float[] zero = zeroPoints.cast(DataType.FLOAT32).floats();
        for (int i = 0, size = values.length / scale.length; i < values.length; i++) {
            values[i] = (values[i] - zero[i / size % zero.length]) * scale[i / size];
        }
        return Optional.of(Tensor.of(values, stored.shape()));
    }

    private static boolean isWhole(DataType type) {
        return type == DataType.INT8 || type == DataType.UINT8 || type == DataType.INT32;
    }
}
