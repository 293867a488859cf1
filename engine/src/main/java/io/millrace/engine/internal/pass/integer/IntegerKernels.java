package io.millrace.engine.internal.pass.integer;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.ChannelAffine;
import io.millrace.engine.internal.pass.match.Convolution;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Follows the bytes of a quantised model through its float nodes, and computes on them wherever that gives the same
 * result. The float nodes stay, and are pruned if nothing reads them any more.
 */
public final class IntegerKernels {
    /** The first opset that pools and clips bytes. */
    static final int MIN_OPSET = 12;

    /** Half precision leaves a range's zero this far from a level. Only the padding is affected. */
    private static final double PADDING_SLACK = 0.13;

    private final GraphIndex index;
    private final Map<String, Quantised> quantised = new HashMap<>();
    /** The bytes that a kernel has written in place of their {@code QuantizeLinear}. */
    private final Set<String> written = new HashSet<>();

    private boolean computesOnBytes;

    private IntegerKernels(GraphIndex index) {
        this.index = index;
    }

    public static GraphIndex apply(GraphIndex index) {
        if (index.graph().opset() < MIN_OPSET
                || index.graph().nodes().stream().noneMatch(node -> node.op().equals("QuantizeLinear"))) {
            return index;
        }
        GraphIndex unsigned = UnsignedActivations.apply(index);
        IntegerKernels pass = new IntegerKernels(unsigned);
        GraphIndex rewritten = unsigned.rewrite(node -> Optional.of(graph -> pass.add(graph, node)));
        return pass.computesOnBytes ? rewritten : unsigned;
    }

    private void add(GraphBuilder graph, Node node) {
        boolean replaced =
                switch (node.op()) {
                    case "QuantizeLinear" -> written.contains(node.output());
                    case "Conv" -> convolve(graph, node);
                    case "MatMul" -> multiply(graph, node);
                    case "Split", "Slice", "MaxPool", "Reshape", "Transpose" -> move(graph, node, 1);
                    case "Resize" -> isNearest(node) && move(graph, node, 1);
                    case "Concat" -> move(graph, node, node.inputs().size());
                    default -> false;
                };
        if (!replaced) {
            graph.add(node);
            follow(node);
            sum(graph, node);
        }
        node.outputs().forEach(output -> requantise(graph, output));
    }

    /** Notes a node's result if it is a function of bytes. */
    private void follow(Node node) {
        if (node.op().equals("DequantizeLinear")
                && index.constant(node.input(0)).isEmpty()) {
            Quantiser.linear(node, index)
                    .ifPresent(levels -> quantised.put(node.output(), new Quantised(node.input(0), levels)));
        } else if (node.op().equals("Cast")) {
            if (index.producer(node.input(0), "QuantizeLinear")
                            .flatMap(q -> Quantiser.linear(q, index))
                            .isPresent()
                    && index.spec(node.output()).type() == DataType.FLOAT32) {
                quantised.put(node.output(), new Quantised(node.input(0), ChannelAffine.IDENTITY));
            }
        } else {
            for (String input : node.inputs()) {
                of(input).ifPresent(known -> ChannelAffine.of(node, input, index)
                        .filter(ChannelAffine::isIncreasing)
                        .ifPresent(map -> quantised.put(
                                node.output(),
                                new Quantised(known.bytes(), known.levels().then(map)))));
            }
        }
    }

    private boolean convolve(GraphBuilder graph, Node node) {
        Quantised input = quantised.get(node.input(0));
        Convolution conv =
                input == null ? null : StoredWeights.convolution(node, index).orElse(null);
        if (input == null || conv == null) {
            return false;
        }
        boolean depthwise = conv.inputsPerGroup() == 1 && conv.groups() == conv.outputChannels();

        Optional<IntegerLayer> layer = IntegerWeights.of(conv.weights())
                .filter(weights -> depthwise || input.levels().isUniform())
                .filter(weights -> !conv.isPadded() || input.hasZeroPoint(PADDING_SLACK))
                .map(weights -> new IntegerLayer(input, weights, conv.bias()));
        Optional<Quantiser> output = Quantiser.of(node.output(), index);
        output.ifPresent(quantiser -> layer.flatMap(found -> found.convolve(graph, node, quantiser))
                .ifPresent(bytes -> write(graph, quantiser, bytes)));
        if (layer.isPresent() && Patches.suit(node, conv.weights())) {
            String patches = Patches.of(graph, node, conv.weights(), input.bytes(), input.zeroPoint(graph));
            String sums = layer.get()
                    .multiply(
                            graph, patches, Patches.matrix(layer.get().weights().bytes()));
            graph.node("Transpose", sums).with("perm", new int[] {0, 3, 1, 2}).writing(node.output());
            computesOnBytes = true;
        } else if (input.isLinear() && output.isEmpty()) {
            // Where a quantiser follows, the nodes stay as they are, for the runtime to fuse if it can.
            String floats = graph.add(
                    "DequantizeLinear",
                    input.bytes(),
                    graph.scalar(input.levels().scale(0)),
                    input.zeroPoint(graph));
            graph.add(node.withInputs(List.of(floats, graph.constant(conv.weights()), graph.constant(conv.bias()))));
        } else {
            return false;
        }
        return true;
    }

    private boolean multiply(GraphBuilder graph, Node node) {
        Optional<String> product = of(node.input(0))
                .filter(input -> input.levels().isUniform())
                .flatMap(input -> index.constant(node.input(1))
                        .filter(matrix -> matrix.rank() == 2 && matrix.count() > 0)
                        .flatMap(matrix -> IntegerWeights.of(matrix.transpose(1, 0)))
                        .map(weights -> new IntegerLayer(
                                        input, weights, Tensor.zeros(DataType.FLOAT32, weights.scales().length))
                                .multiply(graph, input.bytes(), weights.bytes().transpose(1, 0))));
        product.ifPresent(value -> graph.node("Identity", value).writing(node.output()));
        computesOnBytes |= product.isPresent();
        return product.isPresent();
    }

    /** Moves the bytes of a node's first few inputs in place of their floats, if they all have the same levels. */
    private boolean move(GraphBuilder graph, Node node, int count) {
        List<Quantised> inputs = known(node.inputs().subList(0, count));
        if (inputs.size() < count
                || !inputs.stream().allMatch(inputs.get(0)::hasLevelsOf)
                || (node.op().equals("MaxPool") && node.outputs().size() > 1)) {
            return false;
        }
        List<String> operands = new ArrayList<>(node.inputs());
        for (int i = 0; i < count; i++) {
            operands.set(i, inputs.get(i).bytes());
        }
        ChannelAffine levels = inputs.get(0).levels();
        List<String> moved = graph.copy(node, operands).outputs(node.outputs().size());
        for (int i = 0; i < moved.size(); i++) {
            String scaled = graph.add("Mul", graph.cast(moved.get(i), DataType.FLOAT32), graph.scalar(levels.scale(0)));
            graph.node("Add", scaled, graph.scalar(levels.offset(0)))
                    .writing(node.outputs().get(i));
            quantised.put(node.outputs().get(i), new Quantised(moved.get(i), levels));
        }
        return true;
    }

    private void sum(GraphBuilder graph, Node node) {
        List<Quantised> terms = known(node.inputs());
        if (node.op().equals("Add") && terms.size() == 2) {
            linearQuantiser(node.output()).ifPresent(output -> sum(graph, terms.get(0), terms.get(1), output));
        }
    }

    private void sum(GraphBuilder graph, Quantised first, Quantised second, Quantiser output) {
        if (first.isLinear() && second.isLinear()) {
            String bytes = graph.add(
                    "com.microsoft:QLinearAdd",
                    first.bytes(),
                    graph.scalar(first.levels().scale(0)),
                    first.zeroPoint(graph),
                    second.bytes(),
                    graph.scalar(second.levels().scale(0)),
                    second.zeroPoint(graph),
                    graph.scalar(1 / output.toLevels().scale(0)),
                    graph.scalar(DataType.UINT8, output.zeroPoint()));
            write(graph, output, bytes);
        }
    }

    /** Where a quantised value is only quantised again, goes from the one's bytes to the other's. */
    private void requantise(GraphBuilder graph, String value) {
        of(value).ifPresent(input -> linearQuantiser(value).ifPresent(output -> {
            Quantised levels = new Quantised(input.bytes(), input.levels().then(output.toLevels()));
            if (new Quantised(input.bytes(), ChannelAffine.IDENTITY).hasLevelsOf(levels)) {
                write(graph, output, input.bytes());
            } else {
                sum(graph, input, new Quantised(graph.scalar(DataType.UINT8, 0), ChannelAffine.IDENTITY), output);
            }
        }));
    }

    private Optional<Quantiser> linearQuantiser(String value) {
        return Quantiser.of(value, index)
                .filter(output -> output.toLevels().isUniform()
                        && !written.contains(output.node().output()))
                .filter(output -> Math.abs(output.toLevels().offset(0) - output.zeroPoint()) <= Quantised.SLACK);
    }

    private void write(GraphBuilder graph, Quantiser output, String bytes) {
        GraphBuilder.Draft clamped = output.lowest() == 0 && output.highest() == 255
                ? graph.node("Identity", bytes)
                : graph.node(
                        "Clip",
                        bytes,
                        graph.scalar(DataType.UINT8, output.lowest()),
                        graph.scalar(DataType.UINT8, output.highest()));
        clamped.writing(output.node().output());
        written.add(output.node().output());
        computesOnBytes = true;
    }

    private Optional<Quantised> of(String value) {
        return Optional.ofNullable(quantised.get(value));
    }

    private List<Quantised> known(List<String> values) {
        return values.stream().flatMap(value -> of(value).stream()).toList();
    }

    private static boolean isNearest(Node resize) {
        return resize.text("mode", "nearest").equals("nearest")
                && !resize.text("coordinate_transformation_mode", "").equals("tf_crop_and_resize");
    }
}
