package io.millrace.engine.internal.pass.speed;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.Activation;
import io.millrace.engine.internal.pass.match.AffineChain;
import io.millrace.engine.internal.pass.match.ChannelAffine;
import io.millrace.engine.internal.pass.match.Convolution;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * On x86 the runtime keeps the maps between convolutions in blocks of channels (NCHWc). Around an operator that has no
 * kernel for that layout, it copies the map out of it and back. This pass writes such operators as ones that have.
 */
public final class KeepBlocked {
    private static final Set<String> CONVOLUTIONS = Set.of("Conv", "com.microsoft:FusedConv");
    /** These keep the layout of their first input. */
    private static final Set<String> UNARY = Set.of(
            "Relu",
            "Sigmoid",
            "Tanh",
            "HardSigmoid",
            "HardSwish",
            "Gelu",
            "Identity",
            "BatchNormalization",
            "Resize",
            "MaxPool",
            "AveragePool",
            "GlobalAveragePool");
    /** These keep it if all of their inputs have it. */
    private static final Set<String> JOINING = Set.of("Add", "Mul", "Sum", "Concat");

    private static final Set<String> REWRITTEN =
            Set.of("Sub", "Div", "Neg", "LeakyRelu", "Clip", "PRelu", "ReduceMean");

    private final GraphIndex index;
    private final Set<String> blocked = new HashSet<>();
    /** The values that a convolution reads, at once or through operators that can keep the layout. */
    private final Set<String> wanted = new HashSet<>();
    /** The values that a convolution writes, so that the runtime can fuse an activation into it. */
    private final Set<String> convolved = new HashSet<>();

    private KeepBlocked(GraphIndex index) {
        this.index = index;
        List<Node> nodes = index.graph().nodes();
        for (int i = nodes.size() - 1; i >= 0; i--) {
            Node node = nodes.get(i);
            String op = node.op();
            boolean passesOn = UNARY.contains(op) || JOINING.contains(op) || REWRITTEN.contains(op);
            if (CONVOLUTIONS.contains(op) || (passesOn && wanted.contains(node.output()))) {
                wanted.addAll(node.inputs());
            }
        }
    }

    public static GraphIndex apply(GraphIndex index) {
        return index.rewrite(new KeepBlocked(index)::visit);
    }

    private Optional<Consumer<GraphBuilder>> visit(Node node) {
        if (CONVOLUTIONS.contains(node.op())) {
            if (index.constant(node.input(1))
                    .filter(weights -> weights.rank() == 4 && weights.type() == DataType.FLOAT32)
                    .isPresent()) {
                blocked.add(node.output());
                convolved.add(node.output());
            }
            return Optional.empty();
        }
        if (!wanted.contains(node.output()) || node.inputs().stream().noneMatch(blocked::contains)) {
            return Optional.empty();
        }
        if (isFusedAlready(node)) {
            blocked.add(node.output());
            return Optional.empty();
        }
        Optional<Consumer<GraphBuilder>> rewrite = affine(node)
                .or(() -> activation(node))
                .or(() -> parametricRelu(node))
                .or(() -> mean(node))
                .or(() -> gate(node));
        if (rewrite.isPresent()
                || UNARY.contains(node.op())
                || (JOINING.contains(node.op()) && blocked.containsAll(node.inputs()))) {
            blocked.add(node.output());
        }
        return rewrite;
    }

    /** The runtime folds a scale or a shift into the convolution before it, and fuses an activation after those. */
    private boolean isFusedAlready(Node node) {
        String input = node.input(0);
        boolean folds = node.op().equals("BatchNormalization")
                || (Set.of("Add", "Mul").contains(node.op())
                        && ChannelAffine.of(node, input, index)
                                .filter(map -> !map.isUniform())
                                .isPresent());
        boolean fused = convolved.contains(input)
                && index.soleConsumer(input).isPresent()
                && (folds || Activation.of(node, index).isPresent());
        if (fused && folds) {
            convolved.add(node.output());
        }
        return fused;
    }

    /** Each node of a chain is replaced by the chain up to there, and all but the last are then pruned. */
    private Optional<Consumer<GraphBuilder>> affine(Node node) {
        Optional<AffineChain> found = node.op().equals("Neg")
                ? Optional.of(new AffineChain(node.input(0), ChannelAffine.of(-1, 0)))
                : AffineChain.endingAt(node.output(), index);
        return found.filter(chain -> isWholeBlocks(chain.source())).map(chain -> {
            convolved.add(node.output());
            return graph -> perChannel(graph, chain.source(), chain.map()::scale, chain.map()::offset)
                    .writing(node.output());
        });
    }

    private Optional<Consumer<GraphBuilder>> activation(Node node) {
        return Activation.of(node, index)
                .filter(activation -> isWholeBlocks(node.input(0)))
                .map(activation -> graph -> {
                    String[] operands = node.inputs().toArray(String[]::new);
                    operands[0] = perChannel(graph, operands[0], c -> 1, c -> 0).output();
                    graph.add(node.withInputs(List.of(operands)));
                });
    }

    /** For slopes up to 1, it is {@code slope * x + relu((1 - slope) * x)}. */
    private Optional<Consumer<GraphBuilder>> parametricRelu(Node node) {
        String x = node.input(0);
        return Optional.of(node)
                .filter(prelu -> prelu.op().equals("PRelu") && isWholeBlocks(x))
                .flatMap(prelu -> ChannelAffine.of(
                        new Node("", "Mul", prelu.inputs(), prelu.outputs(), prelu.attributes()), x, index))
                .filter(slopes -> slopes.all(c -> slopes.scale(c) <= 1))
                .map(slopes -> graph -> {
                    String rest = graph.add(
                            "Relu",
                            perChannel(graph, x, c -> 1 - slopes.scale(c), c -> 0)
                                    .output());
                    graph.node(
                                    "Add",
                                    perChannel(graph, x, slopes::scale, c -> 0).output(),
                                    rest)
                            .writing(node.output());
                });
    }

    private Optional<Consumer<GraphBuilder>> mean(Node node) {
        return Optional.of(node)
                .filter(mean -> mean.op().equals("ReduceMean") && mean.integer("keepdims", 1) == 1)
                .flatMap(mean -> index.integers(mean, "axes", 1))
                .map(axes -> Arrays.stream(axes)
                        .map(axis -> Math.floorMod(axis, 4))
                        .sorted()
                        .toArray())
                .filter(axes -> Arrays.equals(axes, new long[] {2, 3}) && isWholeBlocks(node.input(0)))
                .map(axes ->
                        graph -> graph.node("GlobalAveragePool", node.input(0)).writing(node.output()));
    }

    /** Squeeze and excitation: the gate is repeated to the map's size, because blocked arithmetic does not broadcast. */
    private Optional<Consumer<GraphBuilder>> gate(Node node) {
        if (!node.op().equals("Mul")
                || index.graph().opset() < 13
                || !node.inputs().stream().allMatch(this::isWholeBlocks)) {
            return Optional.empty();
        }
        int gate = isOnePixel(node.input(0)) ? 0 : 1;
        String map = node.input(1 - gate);
        long[] shape = index.spec(map).shape();
        if (!isOnePixel(node.input(gate)) || isOnePixel(map) || shape[2] < 1 || shape[3] < 1) {
            return Optional.empty();
        }
        return Optional.of(graph -> {
            String repeated = graph.node(
                            "Resize", node.input(gate), "", graph.floats(1, 1, (float) shape[2], (float) shape[3]))
                    .with("coordinate_transformation_mode", "asymmetric")
                    .with("nearest_mode", "floor")
                    .output();
            graph.node("Mul", map, repeated).writing(node.output());
        });
    }

    /** A depthwise 1x1 convolution. */
    private GraphBuilder.Draft perChannel(
            GraphBuilder graph, String value, IntToDoubleFunction scale, IntToDoubleFunction offset) {
        int channels = (int) index.spec(value).shape()[1];
        Tensor weights =
                Tensor.of(IntStream.range(0, channels).mapToDouble(scale).toArray(), channels, 1, 1, 1);
        Tensor bias = Tensor.of(IntStream.range(0, channels).mapToDouble(offset).toArray(), channels);
        return graph.node(
                        "Conv",
                        value,
                        graph.constant(weights.cast(DataType.FLOAT32)),
                        graph.constant(bias.cast(DataType.FLOAT32)))
                .with("group", channels);
    }

    private boolean isWholeBlocks(String value) {
        long[] shape = blocked.contains(value) ? index.spec(value).shape() : new long[0];
        return shape.length == 4 && shape[1] > 0 && shape[1] % Convolution.CHANNEL_BLOCK == 0;
    }

    private boolean isOnePixel(String value) {
        long[] shape = index.spec(value).shape();
        return shape[2] == 1 && shape[3] == 1;
    }
}
