package io.millrace.engine.internal.runtime;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The runtime's Java API cannot make tensors of {@code uint16}, {@code uint32} or {@code uint64}. Such an input is fed
 * as the signed type of the same width, and a {@code Cast} in the graph, which keeps the bits, turns it back.
 */
final class UnsignedInputs {
    private static final String SUFFIX = "~signed";

    private UnsignedInputs() {}

    static Graph carriedAsSigned(Graph graph) {
        List<TensorSpec> inputs = new ArrayList<>();
        List<Node> nodes = new ArrayList<>();
        for (TensorSpec input : graph.inputs()) {
            String fed = feedName(input.name(), input.type());
            inputs.add(new TensorSpec(fed, signed(input.type()), input.axes()));
            if (!fed.equals(input.name())) {
                nodes.add(
                        new Node(fed, "Cast", List.of(fed), List.of(input.name()), Map.of()).with("to", input.type()));
            }
        }
        nodes.addAll(graph.nodes());
        return graph.withInputs(inputs).withNodes(nodes);
    }

    /** The name under which the loaded graph takes an input. */
    static String feedName(String name, DataType type) {
        return signed(type) == type ? name : name + SUFFIX;
    }

    /** The type in which an input is fed. */
    static DataType signed(DataType type) {
        return switch (type) {
            case UINT16 -> DataType.INT16;
            case UINT32 -> DataType.INT32;
            case UINT64 -> DataType.INT64;
            default -> type;
        };
    }
}
