package io.millrace.engine.internal.pass.normalize;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Fuses a zero {@code Pad} before a convolution, and a bias {@code Add} after it, into the convolution. The graph's
 * constants must already be folded, and its opset must be 11 or later.
 */
public final class FuseConvolutions {
    private final Graph graph;
    private final Map<String, Node> producers;
    private final Map<String, List<Node>> consumers;
    private final GraphBuilder builder;
    private final Set<String> absorbed = new HashSet<>();

    private FuseConvolutions(Graph graph) {
        this.graph = graph;
        this.producers = graph.producers();
        this.consumers = graph.consumers();
        this.builder = GraphBuilder.rewriting(graph);
    }

    public static Graph apply(Graph graph) {
        return new FuseConvolutions(graph).fused();
    }

    private Graph fused() {
        graph.inputs().forEach(builder::input);
        for (Node node : graph.nodes()) {
            if (node.op().equals("Conv")) {
                builder.add(withBias(withPadding(node)));
            } else if (node.op().equals("ConvTranspose")) {
                builder.add(withBias(node));
            } else if (!absorbed.contains(node.output())) {
                builder.add(node);
            }
        }
        graph.outputs().forEach(output -> builder.output(output.name(), output));
        return builder.build();
    }

    private Node withPadding(Node conv) {
        Node pad = producers.get(conv.input(0));
        if (pad == null
                || !padsWithZeros(pad)
                || !conv.text("auto_pad", "NOTSET").equals("NOTSET")) {
            return conv;
        }
        long[] widths = constant(pad.input(1)).map(Tensor::longs).orElse(new long[0]);
        int rank = widths.length / 2;
        if (rank < 3 || IntStream.range(0, 2 * rank).anyMatch(i -> i % rank < 2 ? widths[i] != 0 : widths[i] < 0)) {
            return conv;
        }
        long[] own = conv.integers("pads", new long[2 * (rank - 2)]);
        long[] pads = IntStream.range(0, own.length)
                .mapToLong(i -> own[i] + widths[i < rank - 2 ? i + 2 : i + 4])
                .toArray();
        List<String> inputs = new ArrayList<>(conv.inputs());
        inputs.set(0, pad.input(0));
        return conv.withInputs(inputs).with("pads", pads);
    }

    private boolean padsWithZeros(Node node) {
        return node.op().equals("Pad")
                && node.text("mode", "constant").equals("constant")
                && node.input(3).isEmpty()
                && (node.input(2).isEmpty()
                        || constant(node.input(2))
                                .filter(value -> value.count() == 1 && value.getDouble(0) == 0)
                                .isPresent());
    }

    private Node withBias(Node conv) {
        List<Node> users = consumers.getOrDefault(conv.output(), List.of());
        Tensor weights = graph.constants().get(conv.input(1));
        if (weights == null
                || !conv.input(2).isEmpty()
                || users.size() != 1
                || !users.get(0).op().equals("Add")
                || graph.outputs().stream().anyMatch(output -> output.name().equals(conv.output()))) {
            return conv;
        }
        Node add = users.get(0);
        long channels = conv.op().equals("Conv") ? weights.length(0) : weights.length(1) * conv.integer("group", 1);
        Tensor bias = graph.constants().get(add.input(add.input(0).equals(conv.output()) ? 1 : 0));
        int trailing = weights.rank() - 1;
        if (bias == null
                || bias.count() != channels
                || bias.rank() > weights.rank()
                || (channels > 1 && (bias.rank() < trailing || bias.length(-trailing) != channels))) {
            return conv;
        }
        absorbed.add(add.output());
        String vector = builder.scope(conv.name()).constant(bias.reshape(channels));
        return conv.withInputs(List.of(conv.input(0), conv.input(1), vector)).withOutputs(add.outputs());
    }

    private Optional<Tensor> constant(String value) {
        return Optional.ofNullable(graph.constants().get(value));
    }
}
