package io.millrace.engine.internal.analysis;

import io.millrace.engine.internal.graph.Attribute;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.onnx.OnnxWriter;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Copies a graph for shape inference alone. An engine keeps the copy for its whole life, so it refers neither to the
 * model's weights nor to the file that they are mapped from.
 */
final class WeightlessGraph {
    private final List<TensorSpec> inputs;

    private WeightlessGraph(Graph graph) {
        inputs = new ArrayList<>(graph.inputs());
    }

    /** The large constants, those of subgraphs included, become inputs after the graph's own. */
    static Graph of(Graph graph) {
        WeightlessGraph copier = new WeightlessGraph(graph);
        return copier.copy(graph).withInputs(copier.inputs);
    }

    private Graph copy(Graph graph) {
        Map<String, Tensor> small = new LinkedHashMap<>();
        Map<String, String> lifted = new HashMap<>();
        graph.constants().forEach((name, tensor) -> {
            if (tensor.sizeBytes() <= OnnxWriter.INLINE_BYTES) {
                small.put(name, copy(tensor));
            } else {
                // Two branches may use one name.
                String input = name + "~weight" + inputs.size();
                lifted.put(name, input);
                inputs.add(TensorSpec.of(input, tensor.type(), tensor.shape()));
            }
        });
        return graph.withConstants(small)
                .withNodes(graph.nodes().stream().map(this::copy).toList())
                .renamed(name -> lifted.getOrDefault(name, name));
    }

    private Node copy(Node node) {
        Node copy = node;
        for (Map.Entry<String, Attribute> attribute : node.attributes().entrySet()) {
            if (attribute.getValue() instanceof Attribute.Subgraph body) {
                copy = copy.with(attribute.getKey(), copy(body.value()));
            } else if (attribute.getValue() instanceof Attribute.Array array) {
                copy = copy.with(attribute.getKey(), copy(array.value()));
            }
        }
        return copy;
    }

    private static Tensor copy(Tensor tensor) {
        if (tensor.type() == DataType.STRING) {
            return tensor;
        }
        ByteBuffer bytes = ByteBuffer.allocate(tensor.sizeBytes()).put(tensor.bytes());
        return Tensor.wrap(tensor.type(), bytes.flip(), tensor.shape());
    }
}
