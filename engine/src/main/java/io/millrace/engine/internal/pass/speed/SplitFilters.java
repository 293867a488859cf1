package io.millrace.engine.internal.pass.speed;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OnnxOps;
import io.millrace.engine.internal.pass.match.ConvActivation;
import io.millrace.engine.internal.pass.match.Convolution;
import io.millrace.engine.internal.pass.match.GraphIndex;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Where a convolution's output is only split along the channels, gives each part a convolution of its own. The runtime
 * would otherwise reorder the whole tensor out of its blocked NCHWc layout, and each part back into it.
 */
public final class SplitFilters {
    /** The channels from {@code from} up to {@code to}, which make a value. */
    private record Part(String value, int from, int to) {}

    private SplitFilters() {}

    public static GraphIndex apply(GraphIndex index) {
        return index.rewrite(node -> Optional.of(node.input(0))
                .filter(whole -> node.op().equals("Split") || node.op().equals("Slice"))
                .flatMap(whole -> ConvActivation.producing(whole, index))
                .filter(layer -> layer.convolution().groups() == 1 && isOnlySplit(node.input(0), layer, index))
                .map(layer -> graph -> parts(node, layer, index).forEach(part -> add(graph, layer, part))));
    }

    private static boolean isOnlySplit(String whole, ConvActivation layer, GraphIndex index) {
        List<Node> consumers = index.consumers(whole);
        List<List<Part>> cuts = consumers.stream()
                .map(consumer -> parts(consumer, layer, index))
                .toList();
        List<Part> parts = cuts.stream().flatMap(List::stream).toList();
        return index.isConsumedOnlyBy(whole, consumers)
                && cuts.stream().noneMatch(List::isEmpty)
                && parts.stream()
                        .allMatch(part -> part.to > part.from && (part.to - part.from) % Convolution.CHANNEL_BLOCK == 0)
                && parts.stream().mapToInt(part -> part.to - part.from).sum()
                        <= layer.convolution().outputChannels();
    }

    /** The channel ranges that a {@code Split} or {@code Slice} produces. Empty if it cuts along another axis. */
    private static List<Part> parts(Node node, ConvActivation layer, GraphIndex index) {
        int channels = layer.convolution().outputChannels();
        List<Part> parts = new ArrayList<>();
        if (node.op().equals("Split") && isChannels(node.integer("axis", 0))) {
            int count = node.outputs().size();
            Optional<long[]> sizes = index.integers(node, "split", 1);
            if (sizes.isPresent() || (node.input(1).isEmpty() && channels % count == 0)) {
                for (int i = 0, from = 0; i < count; from = parts.get(i++).to) {
                    int size = sizes.isPresent() ? (int) sizes.get()[i] : channels / count;
                    parts.add(new Part(node.outputs().get(i), from, from + size));
                }
            }
        } else if (node.op().equals("Slice")) {
            Optional<Long> start = single(index.integers(node, "starts", 1));
            Optional<Long> end = single(index.integers(node, "ends", 2));
            if (start.isPresent()
                    && end.isPresent()
                    && isChannels(single(index.integers(node, "axes", 3)).orElse(0L))
                    && (node.input(4).isEmpty()
                            || single(index.integers(node, "steps", 4)).orElse(0L) == 1)) {
                parts.add(new Part(
                        node.output(),
                        OnnxOps.sliceBound(start.get(), channels),
                        OnnxOps.sliceBound(end.get(), channels)));
            }
        }
        return parts;
    }

    private static void add(GraphBuilder graph, ConvActivation layer, Part part) {
        Convolution conv = layer.convolution();
        String filters = graph.constant(conv.filters(part.from, part.to));
        String bias = graph.constant(conv.bias().slice(0, part.from, part.to));
        graph.node("Identity", layer.activate(graph, conv.addLike(graph, "Conv", conv.input(), filters, bias)))
                .writing(part.value);
    }

    private static boolean isChannels(long axis) {
        return axis == 1 || axis == -3;
    }

    private static Optional<Long> single(Optional<long[]> values) {
        return values.filter(list -> list.length == 1).map(list -> list[0]);
    }
}
