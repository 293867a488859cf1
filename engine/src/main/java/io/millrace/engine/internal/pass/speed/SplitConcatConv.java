package io.millrace.engine.internal.pass.speed;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.Convolution;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.internal.pass.shape.ShapeHint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a 1x1 convolution of a {@code Concat} as a sum of one convolution for each input, which avoids the copy. An
 * input that comes from upsampling is convolved before the upsampling, while it is still small.
 */
public final class SplitConcatConv {
    /** Upsampling one number and adding it takes about as long as this many multiplications. */
    private static final int PRODUCTS_PER_TERM = 150;

    private final GraphIndex index;
    /** The joined values that are no longer made. */
    private final Set<String> dissolved = new HashSet<>();

    private @Nullable GraphIndex sized;

    private SplitConcatConv(GraphIndex index) {
        this.index = index;
        for (Node node : index.graph().nodes()) {
            if (pointwise(node).isPresent()) {
                join(node.input(0)).filter(this::isProfitable).ifPresent(this::dissolve);
            }
        }
    }

    public static GraphIndex apply(GraphIndex index) {
        return index.rewrite(new SplitConcatConv(index)::match);
    }

    private Optional<Consumer<GraphBuilder>> match(Node node) {
        if (!dissolved.contains(node.input(0))) {
            return Optional.empty();
        }
        List<String> parts = parts(node.input(0));
        if (node.op().equals("Shape")) {
            long more = (long) channels(node.input(0)) - channels(parts.get(0));
            return Optional.of(graph -> graph.node("Add", graph.add("Shape", parts.get(0)), graph.ints(0, more, 0, 0))
                    .writing(node.output()));
        }
        return pointwise(node).map(conv -> graph -> add(graph, conv, parts));
    }

    private Optional<Convolution> pointwise(Node node) {
        return Convolution.of(node, index).filter(conv -> conv.isSizePreserving(1));
    }

    private Optional<Node> join(String value) {
        return index.producer(value, "Concat").filter(concat -> Math.floorMod(concat.integer("axis", 0), 4) == 1);
    }

    /** The nodes that need a value's contents. A shape can be had from its first part. */
    private List<Node> readers(String value) {
        return index.consumers(value).stream()
                .filter(node -> !(node.op().equals("Shape") && node.attributes().isEmpty()))
                .toList();
    }

    /** Whether a join goes only into one other, so that its parts can count as that one's. */
    private boolean isInner(String value) {
        return join(value).isPresent()
                && readers(value).size() == 1
                && index.isConsumedOnlyBy(value, index.consumers(value));
    }

    private List<String> parts(String joined) {
        return join(joined).orElseThrow().inputs().stream()
                .flatMap(part -> isInner(part) ? parts(part).stream() : Stream.of(part))
                .toList();
    }

    private void dissolve(Node concat) {
        dissolved.add(concat.output());
        concat.inputs().stream()
                .filter(this::isInner)
                .forEach(part -> dissolve(join(part).orElseThrow()));
    }

    /**
     * The {@code Concat} must become dead. The additions must not move much more memory than it did, unless convolving
     * before upsampling saves enough multiplications to pay for them.
     */
    private boolean isProfitable(Node concat) {
        List<Node> readers = readers(concat.output());
        List<Convolution> convolutions =
                readers.stream().flatMap(reader -> pointwise(reader).stream()).toList();
        int outputs =
                convolutions.stream().mapToInt(Convolution::outputChannels).sum();
        List<String> parts = parts(concat.output());
        if (convolutions.size() < readers.size()
                || !index.isConsumedOnlyBy(concat.output(), index.consumers(concat.output()))
                || !parts.stream().allMatch(part -> channels(part) > 0)
                // A shape hint only guesses at a free channel axis.
                || convolutions.stream()
                        .anyMatch(conv -> conv.inputsPerGroup()
                                != parts.stream().mapToInt(this::channels).sum())) {
            return false;
        }
        double saved = parts.stream()
                .mapToDouble(part -> channels(part)
                        * (1 - upsampling(part).map(this::areaShare).orElse(1.0)))
                .sum();
        return saved >= PRODUCTS_PER_TERM * (parts.size() - 1.0)
                || (convolutions.stream().allMatch(conv -> conv.outputChannels() % Convolution.CHANNEL_BLOCK == 0)
                        && (parts.size() - 1) * outputs
                                <= 1.5 * convolutions.get(0).inputsPerGroup()
                        && parts.stream().allMatch(part -> channels(part) % Convolution.CHANNEL_BLOCK == 0));
    }

    private void add(GraphBuilder graph, Convolution conv, List<String> parts) {
        String sum = "";
        int from = 0;
        for (int i = 0; i < parts.size(); ) {
            // A few odd channels, such as coordinates, are not worth a term each.
            List<String> odd = parts.subList(i, parts.size()).stream()
                    .takeWhile(part -> channels(part) < Convolution.CHANNEL_BLOCK)
                    .toList();
            List<String> group = odd.isEmpty() ? List.of(parts.get(i)) : odd;
            int count = group.stream().mapToInt(this::channels).sum();
            String weights = graph.constant(conv.weights().slice(1, from, from + count));
            Optional<Node> resize = odd.isEmpty() ? upsampling(parts.get(i)) : Optional.empty();
            String source = resize.map(node -> node.input(0)).orElseGet(() -> graph.concat(1, group));
            String term = from == 0
                    ? conv.addLike(graph, "Conv", source, weights, graph.constant(conv.bias()))
                    : conv.addLike(graph, "Conv", source, weights);
            if (resize.isPresent()) {
                term = upsample(graph, resize.get(), term, conv.outputChannels());
            }
            sum = from == 0 ? term : graph.add("Add", term, sum);
            from += count;
            i += group.size();
        }
        graph.node("Identity", sum).writing(conv.node().output());
    }

    /** The {@code Resize} that enlarges a value, if there is one. Each mode is linear, and leaves a constant as it is. */
    private Optional<Node> upsampling(String value) {
        return index.producer(value, "Resize")
                .filter(node -> !node.text("coordinate_transformation_mode", "").equals("tf_crop_and_resize"))
                .filter(node -> Arrays.stream(node.integers("axes")).allMatch(axis -> Math.floorMod(axis, 4) >= 2))
                .filter(node -> channels(node.input(0)) == channels(value) && areaShare(node) < 1);
    }

    /** A resized map's area before, over its area after; not a number where that is unknown. */
    private double areaShare(Node resize) {
        return area(resize.input(0)) / area(resize.output());
    }

    private String upsample(GraphBuilder graph, Node resize, String value, int channels) {
        List<String> operands = new ArrayList<>(resize.inputs());
        operands.set(0, value);
        if (!resize.input(3).isEmpty() && !resize.attributes().containsKey("axes")) {
            long more = (long) channels - channels(resize.output());
            operands.set(3, graph.add("Add", resize.input(3), graph.ints(0, more, 0, 0)));
        }
        return graph.copy(resize, operands).output();
    }

    private int channels(String value) {
        long[] shape = shape(value);
        return shape.length == 4 ? (int) shape[1] : -1;
    }

    private double area(String value) {
        long[] shape = shape(value);
        return shape[2] > 0 && shape[3] > 0 ? (double) (shape[2] * shape[3]) : Double.NaN;
    }

    private long[] shape(String value) {
        if (sized == null) {
            sized = ShapeHint.atSomeSize(index);
        }
        return sized.spec(value).shape();
    }
}
