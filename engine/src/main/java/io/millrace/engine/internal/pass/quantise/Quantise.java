package io.millrace.engine.internal.pass.quantise;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.Convolution;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Static post-training quantisation of a graph's convolutions, and of the light operators between them. Activations are
 * {@code uint8}. Weights have seven bits and a scale for each output channel, because with eight the 16-bit sums of
 * CPUs without VNNI saturate.
 *
 * <p>The first and last layers stay in float32. They cost little, and affect accuracy most.
 */
public final class Quantise {
    private static final int MAX_WEIGHT = 63;
    private static final int MIN_CHANNELS = 8;

    /** Below this, x * sigmoid(x) is nearly zero, so the range of x is clipped here. */
    private static final float SWISH_FLOOR = -8;

    /** These only move their input's elements, so their output keeps its scale and zero point. */
    private static final Set<String> DATA_MOVEMENT = Set.of("MaxPool", "Split", "Slice", "Resize", "Identity");

    private static final Set<String> REQUANTISING = Set.of("Add", "Mul", "Concat", "Sigmoid", "LeakyRelu");
    private static final Set<String> CLAMPING = Set.of("Relu", "Clip");

    /** A {@code uint8} value, with the names of its scale and zero point. */
    private record QuantisedValue(String value, String scale, String zeroPoint, CalibrationRange range) {}

    private final GraphIndex index;
    private final Set<Node> chosen;
    private final Map<String, QuantisedValue> quantised = new HashMap<>();
    private final Map<String, CalibrationRange> ranges;

    private Quantise(GraphIndex index, Consumer<Consumer<Map<String, Tensor>>> samples) {
        this.index = index;
        this.chosen = choose(index);
        if (chosen.isEmpty()) {
            throw new ModelException("it has no inner float32 convolution to quantise");
        }
        Set<String> values = new LinkedHashSet<>();
        chosen.forEach(node -> {
            values.addAll(activations(node));
            values.addAll(node.outputs());
        });
        this.ranges = CalibrationRange.observe(index.graph(), values, samples);
    }

    /**
     * Quantises a graph to the ranges that it shows on some inputs.
     *
     * @param samples hands over at least one input, one at a time, so that they need not all be in memory
     */
    public static Graph apply(GraphIndex index, Consumer<Consumer<Map<String, Tensor>>> samples) {
        Quantise pass = new Quantise(index, samples);
        return index.rewrite(node ->
                        Optional.of(node).filter(pass.chosen::contains).map(one -> builder -> pass.add(builder, one)))
                .graph();
    }

    /** The nodes to quantise: the inner convolutions, and the light operators on the paths between them. */
    private static Set<Node> choose(GraphIndex index) {
        List<Node> nodes = index.graph().nodes();
        Set<String> beforeLayer = new HashSet<>();
        Set<String> beforeChosen = new HashSet<>();
        Set<Node> candidates = new HashSet<>();
        for (int i = nodes.size() - 1; i >= 0; i--) {
            Node node = nodes.get(i);
            boolean inner = node.outputs().stream().anyMatch(beforeLayer::contains);
            Optional<Convolution> conv = Convolution.of(node, index);
            if (inner
                    || conv.filter(one -> one.outputChannels() > 1).isPresent()
                    || (Set.of("Gemm", "MatMul").contains(node.op())
                            && index.constant(node.input(1)).isPresent())) {
                beforeLayer.addAll(node.reads());
            }
            if (conv.filter(one -> inner && one.inputsPerGroup() * one.groups() >= MIN_CHANNELS)
                            .isPresent()
                    || (isLightOp(node) && node.outputs().stream().anyMatch(beforeChosen::contains))) {
                candidates.add(node);
                beforeChosen.addAll(activations(node));
            }
        }
        Set<String> quantisedValues = new HashSet<>();
        Set<Node> chosen = new LinkedHashSet<>();
        for (Node node : nodes) {
            if (candidates.contains(node) && (!isLightOp(node) || quantisedValues.containsAll(activations(node)))) {
                chosen.add(node);
                quantisedValues.addAll(node.outputs());
            }
        }
        return chosen;
    }

    private static boolean isLightOp(Node node) {
        return (DATA_MOVEMENT.contains(node.op()) || REQUANTISING.contains(node.op()) || CLAMPING.contains(node.op()))
                && (node.outputs().size() == 1 || node.op().equals("Split"));
    }

    private static List<String> activations(Node node) {
        return REQUANTISING.contains(node.op()) ? node.inputs() : List.of(node.input(0));
    }

    private void add(GraphBuilder graph, Node node) {
        Optional<Convolution> conv = Convolution.of(node, index);
        if (conv.isPresent()) {
            define(graph, node.output(), convolve(graph, conv.get()));
        } else if (index.soleConsumer(node.input(0)).isPresent() && isFused(node)) {
            define(graph, node.output(), quantisedOf(graph, node.input(0)));
        } else {
            // The runtime fuses DequantizeLinear, an operator and QuantizeLinear into one quantised kernel.
            List<String> results = node.outputs().stream().map(graph::freshName).toList();
            graph.add(node.withOutputs(results));
            for (int i = 0; i < results.size(); i++) {
                String output = node.outputs().get(i);
                CalibrationRange range =
                        DATA_MOVEMENT.contains(node.op()) ? quantisedOf(graph, node.input(0)).range : range(output);
                define(graph, output, quantise(graph, results.get(i), range));
            }
        }
    }

    /**
     * A {@code Relu} or {@code Clip} needs no node if its input is quantised to its output's range, because quantising
     * saturates.
     */
    private boolean isFused(Node clamp) {
        return CLAMPING.contains(clamp.op())
                && chosen.contains(clamp)
                && index.producer(clamp.input(0))
                        .filter(producer -> !isLightOp(producer) || REQUANTISING.contains(producer.op()))
                        .isPresent()
                && clamp.real("min", 0) == 0
                && (clamp.input(1).isEmpty()
                        || index.constant(clamp.input(1))
                                .filter(min -> min.getDouble(0) <= 0)
                                .isPresent());
    }

    private CalibrationRange range(String value) {
        Optional<Node> clamp = index.soleConsumer(value).filter(this::isFused);
        CalibrationRange seen =
                requireNonNull(ranges.get(clamp.map(Node::output).orElse(value)));
        List<Node> consumers = index.consumers(value);
        boolean swish = consumers.size() == 2
                && index.isConsumedOnlyBy(value, consumers)
                && consumers.get(0).op().equals("Sigmoid")
                && consumers.get(1).op().equals("Mul")
                && index.isConsumedOnlyBy(consumers.get(0).output(), consumers);
        return swish ? new CalibrationRange(Math.max(seen.low(), SWISH_FLOOR), seen.high()) : seen;
    }

    private QuantisedValue convolve(GraphBuilder graph, Convolution conv) {
        QuantisedValue input = quantisedOf(graph, conv.input());
        int filters = conv.outputChannels();
        float[] scales = new float[filters];
        long[] bias = new long[filters];
        ByteBuffer quantisedWeights = ByteBuffer.allocate(conv.weights().count());
        for (int filter = 0; filter < filters; filter++) {
            float[] weights = conv.filters(filter, filter + 1).floats();
            double offset = conv.bias().getDouble(filter) / input.range.scale();
            // The bias of a filter of tiny weights must still fit in 32 bits.
            float scale = Math.max(1e-12f, (float) Math.abs(offset) / (1 << 30));
            for (float weight : weights) {
                scale = Math.max(scale, Math.abs(weight) / MAX_WEIGHT);
            }
            for (float weight : weights) {
                quantisedWeights.put((byte) Math.round(weight / scale));
            }
            scales[filter] = scale;
            bias[filter] = Math.round(offset / scale);
        }
        CalibrationRange range = range(conv.node().output());
        String scale = graph.scalar(range.scale());
        String zeroPoint = graph.scalar(DataType.UINT8, range.zeroPoint());
        String result = conv.addLike(
                graph,
                op(graph, "QLinearConv"),
                input.value,
                input.scale,
                input.zeroPoint,
                graph.constant(Tensor.wrap(
                        DataType.INT8, quantisedWeights.flip(), conv.weights().shape())),
                graph.floats(scales),
                graph.scalar(DataType.INT8, 0),
                scale,
                zeroPoint,
                graph.constant(Tensor.of(bias, filters).cast(DataType.INT32)));
        return new QuantisedValue(result, scale, zeroPoint, range);
    }

    private QuantisedValue quantisedOf(GraphBuilder graph, String value) {
        return quantised.computeIfAbsent(value, plain -> quantise(graph, plain, requireNonNull(ranges.get(plain))));
    }

    private static QuantisedValue quantise(GraphBuilder graph, String value, CalibrationRange range) {
        String scale = graph.scalar(range.scale());
        String zeroPoint = graph.scalar(DataType.UINT8, range.zeroPoint());
        return new QuantisedValue(
                graph.add(op(graph, "QuantizeLinear"), value, scale, zeroPoint), scale, zeroPoint, range);
    }

    /**
     * Records a quantised value, and dequantises it under its old name. That node is pruned later if nothing consumes
     * it.
     */
    private void define(GraphBuilder graph, String name, QuantisedValue bytes) {
        quantised.put(name, bytes);
        graph.node(op(graph, "DequantizeLinear"), bytes.value, bytes.scale, bytes.zeroPoint)
                .writing(name);
    }

    /** The standard has these operators from opset 10. The runtime has its own for older graphs. */
    private static String op(GraphBuilder graph, String name) {
        return graph.opset() >= 10 ? name : "com.microsoft:" + name;
    }
}
