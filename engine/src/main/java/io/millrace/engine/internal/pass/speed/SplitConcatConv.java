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
 * Turns a 1x1 convolution of joined tensors into a sum of one convolution for each, which saves copying them. A tensor
 * that was enlarged by repeating its pixels is convolved first, while it is still small.
 */
public final class SplitConcatConv {

    private final GraphIndex survey;

    private SplitConcatConv(GraphIndex survey) {
        this.survey = survey;
    }

    public static GraphIndex apply(GraphIndex survey) {
        return survey.rewrite(new SplitConcatConv(survey)::match);
    }

    private Optional<Consumer<GraphBuilder>> match(Node node) {
        return mixing(node).flatMap(conv -> survey.writer(conv.input(), "Concat")
                .filter(join -> Math.floorMod(join.integer("axis", 0), 4) == 1 && pays(join))
                .map(join -> graph -> add(graph, conv, join.inputs())));
    }

    private Optional<Convolution> mixing(Node node) {
        return Convolution.of(node, survey).filter(conv -> conv.isPlain(1));
    }

    /** The joined tensor must go away, and adding up the terms must not move much more than joining did. */
    private boolean pays(Node join) {
        List<Convolution> readers = survey.readers(join.output()).stream()
                .flatMap(reader -> mixing(reader).stream())
                .toList();
        int outputs = readers.stream().mapToInt(Convolution::outputChannels).sum();
        return survey.isOnlyFor(
                        join.output(), readers.stream().map(Convolution::node).toList())
                && readers.stream().allMatch(reader -> reader.outputChannels() % Convolution.CHANNEL_BLOCK == 0)
                && (join.inputs().size() - 1) * outputs <= 1.5 * readers.get(0).inputsPerGroup()
                && join.inputs().stream()
                        .allMatch(part -> channels(part) > 0 && channels(part) % Convolution.CHANNEL_BLOCK == 0);
    }

    private void add(GraphBuilder graph, Convolution conv, List<String> parts) {
        String sum = "";
        int from = 0;
        for (String part : parts) {
            String weights = graph.constant(conv.weights().slice(1, from, from + channels(part)));
            Optional<Node> resize = enlarging(part);
            String source = resize.map(node -> node.input(0)).orElse(part);
            String term = from == 0
                    ? conv.addLike(graph, "Conv", source, weights, graph.constant(conv.bias()))
                    : conv.addLike(graph, "Conv", source, weights);
            if (resize.isPresent()) {
                term = enlarge(graph, resize.get(), term, conv.outputChannels());
            }
            sum = from == 0 ? term : graph.add("Add", term, sum);
            from += channels(part);
        }
        graph.node("Identity", sum).writing(conv.node().output());
    }

    /** The node that makes a value by repeating pixels. */
    private Optional<Node> enlarging(String value) {
        return survey.writer(value, "Resize")
                .filter(node -> node.text("mode", "nearest").equals("nearest"))
                .filter(node -> !node.text("coordinate_transformation_mode", "").equals("tf_crop_and_resize"))
                .filter(node -> !node.attributes().containsKey("axes") || node.integers("axes").length == 2)
                .filter(node -> node.reads().stream().skip(1).allMatch(read -> survey.constant(read)
                        .isPresent()))
                .filter(node -> channels(node.input(0)) == channels(value));
    }

    private String enlarge(GraphBuilder graph, Node resize, String value, int channels) {
        List<String> operands = new ArrayList<>(resize.inputs());
        operands.set(0, value);
        survey.constant(resize.input(3))
                .map(Tensor::longs)
                .filter(sizes -> sizes.length == 4)
                .ifPresent(sizes -> {
                    operands.set(3, graph.ints(sizes[0], channels, sizes[2], sizes[3]));
                });
        return graph.copy(resize, operands).output();
    }

    private int channels(String value) {
        long[] shape = survey.spec(value).shape();
        return shape.length == 4 ? (int) shape[1] : -1;
    }
}
