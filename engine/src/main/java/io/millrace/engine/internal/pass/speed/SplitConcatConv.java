package io.millrace.engine.internal.pass.speed;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.Convolution;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Rewrites a 1x1 convolution of a {@code Concat} as a sum of one convolution for each input, which avoids the copy. An
 * input that comes from nearest-neighbour upsampling is convolved before the upsampling, while it is still small.
 */
public final class SplitConcatConv {

    private final GraphIndex index;

    private SplitConcatConv(GraphIndex index) {
        this.index = index;
    }

    public static GraphIndex apply(GraphIndex index) {
        return index.rewrite(new SplitConcatConv(index)::match);
    }

    private Optional<Consumer<GraphBuilder>> match(Node node) {
        return pointwise(node).flatMap(conv -> index.producer(conv.input(), "Concat")
                .filter(concat -> Math.floorMod(concat.integer("axis", 0), 4) == 1 && isProfitable(concat))
                .map(concat -> graph -> add(graph, conv, concat.inputs())));
    }

    private Optional<Convolution> pointwise(Node node) {
        return Convolution.of(node, index).filter(conv -> conv.isSizePreserving(1));
    }

    /** The {@code Concat} must become dead, and the additions must not move much more memory than it did. */
    private boolean isProfitable(Node concat) {
        List<Convolution> consumers = index.consumers(concat.output()).stream()
                .flatMap(consumer -> pointwise(consumer).stream())
                .toList();
        int outputs = consumers.stream().mapToInt(Convolution::outputChannels).sum();
        return index.isConsumedOnlyBy(
                        concat.output(),
                        consumers.stream().map(Convolution::node).toList())
                && consumers.stream().allMatch(consumer -> consumer.outputChannels() % Convolution.CHANNEL_BLOCK == 0)
                && (concat.inputs().size() - 1) * outputs
                        <= 1.5 * consumers.get(0).inputsPerGroup()
                && concat.inputs().stream()
                        .allMatch(part -> channels(part) > 0 && channels(part) % Convolution.CHANNEL_BLOCK == 0);
    }

    private void add(GraphBuilder graph, Convolution conv, List<String> parts) {
        String sum = "";
        int from = 0;
        for (String part : parts) {
            String weights = graph.constant(conv.weights().slice(1, from, from + channels(part)));
            Optional<Node> resize = upsampling(part);
            String source = resize.map(node -> node.input(0)).orElse(part);
            String term = from == 0
                    ? conv.addLike(graph, "Conv", source, weights, graph.constant(conv.bias()))
                    : conv.addLike(graph, "Conv", source, weights);
            if (resize.isPresent()) {
                term = upsample(graph, resize.get(), term, conv.outputChannels());
            }
            sum = from == 0 ? term : graph.add("Add", term, sum);
            from += channels(part);
        }
        graph.node("Identity", sum).writing(conv.node().output());
    }

    /** The nearest-neighbour {@code Resize} that produces a value, if there is one. */
    private Optional<Node> upsampling(String value) {
        return index.producer(value, "Resize")
                .filter(node -> node.text("mode", "nearest").equals("nearest"))
                .filter(node -> !node.text("coordinate_transformation_mode", "").equals("tf_crop_and_resize"))
                .filter(node -> !node.attributes().containsKey("axes") || node.integers("axes").length == 2)
                .filter(node -> node.reads().stream().skip(1).allMatch(read -> index.constant(read)
                        .isPresent()))
                .filter(node -> channels(node.input(0)) == channels(value));
    }

    private String upsample(GraphBuilder graph, Node resize, String value, int channels) {
        List<String> operands = new ArrayList<>(resize.inputs());
        operands.set(0, value);
        index.constant(resize.input(3))
                .map(Tensor::longs)
                .filter(sizes -> sizes.length == 4)
                .ifPresent(sizes -> {
                    operands.set(3, graph.ints(sizes[0], channels, sizes[2], sizes[3]));
                });
        return graph.copy(resize, operands).output();
    }

    private int channels(String value) {
        long[] shape = index.spec(value).shape();
        return shape.length == 4 ? (int) shape[1] : -1;
    }
}
