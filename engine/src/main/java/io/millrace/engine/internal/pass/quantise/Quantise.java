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
 * Static quantisation of a graph's convolutions, and of the steps between them: unsigned bytes for activations, and
 * seven bits for weights, with a scale for each filter. With eight, the 16-bit sums of CPUs without VNNI saturate.
 *
 * <p>The layers that read the picture or write the answer stay as they are. They cost little and matter most.
 */
public final class Quantise {
    private static final int MAX_WEIGHT = 63;
    private static final int MIN_CHANNELS = 8;

    /** Below this, x * sigmoid(x) is too near zero to be worth any levels. */
    private static final float SWISH_FLOOR = -8;

    /** These only move their input's values, so they keep its levels. */
    private static final Set<String> MOVING = Set.of("MaxPool", "Split", "Slice", "Resize", "Identity");

    private static final Set<String> COMPUTING = Set.of("Add", "Mul", "Concat", "Sigmoid", "LeakyRelu");
    private static final Set<String> CLAMPING = Set.of("Relu", "Clip");

    /** A value in bytes, with the constants that say what they stand for. */
    private record Bytes(String value, String step, String zero, CalibrationRange range) {}

    private final GraphIndex survey;
    private final Set<Node> chosen;
    private final Map<String, Bytes> quantised = new HashMap<>();
    private final Map<String, CalibrationRange> ranges;

    private Quantise(GraphIndex survey, Consumer<Consumer<Map<String, Tensor>>> samples) {
        this.survey = survey;
        this.chosen = choose(survey);
        if (chosen.isEmpty()) {
            throw new ModelException("it has no inner float32 convolution to quantise");
        }
        Set<String> values = new LinkedHashSet<>();
        chosen.forEach(node -> {
            values.addAll(activations(node));
            values.addAll(node.outputs());
        });
        this.ranges = CalibrationRange.observe(survey.graph(), values, samples);
    }

    /**
     * Quantises a graph to the ranges that it shows on some inputs.
     *
     * @param samples hands over at least one input, one at a time, so that they need not all be in memory
     */
    public static Graph apply(GraphIndex survey, Consumer<Consumer<Map<String, Tensor>>> samples) {
        Quantise pass = new Quantise(survey, samples);
        return survey.rewrite(node ->
                        Optional.of(node).filter(pass.chosen::contains).map(one -> builder -> pass.add(builder, one)))
                .graph();
    }

    /** The convolutions with a layer after them, and the steps that lead from those to others of them. */
    private static Set<Node> choose(GraphIndex survey) {
        List<Node> nodes = survey.graph().nodes();
        Set<String> beforeLayer = new HashSet<>();
        Set<String> beforeChosen = new HashSet<>();
        Set<Node> candidates = new HashSet<>();
        for (int i = nodes.size() - 1; i >= 0; i--) {
            Node node = nodes.get(i);
            boolean inner = node.outputs().stream().anyMatch(beforeLayer::contains);
            Optional<Convolution> conv = Convolution.of(node, survey);
            if (inner
                    || conv.filter(one -> one.outputChannels() > 1).isPresent()
                    || (Set.of("Gemm", "MatMul").contains(node.op())
                            && survey.constant(node.input(1)).isPresent())) {
                beforeLayer.addAll(node.reads());
            }
            if (conv.filter(one -> inner && one.inputsPerGroup() * one.groups() >= MIN_CHANNELS)
                            .isPresent()
                    || (isStep(node) && node.outputs().stream().anyMatch(beforeChosen::contains))) {
                candidates.add(node);
                beforeChosen.addAll(activations(node));
            }
        }
        Set<String> inBytes = new HashSet<>();
        Set<Node> chosen = new LinkedHashSet<>();
        for (Node node : nodes) {
            if (candidates.contains(node) && (!isStep(node) || inBytes.containsAll(activations(node)))) {
                chosen.add(node);
                inBytes.addAll(node.outputs());
            }
        }
        return chosen;
    }

    private static boolean isStep(Node node) {
        return (MOVING.contains(node.op()) || COMPUTING.contains(node.op()) || CLAMPING.contains(node.op()))
                && (node.outputs().size() == 1 || node.op().equals("Split"));
    }

    private static List<String> activations(Node node) {
        return COMPUTING.contains(node.op()) ? node.inputs() : List.of(node.input(0));
    }

    private void add(GraphBuilder graph, Node node) {
        Optional<Convolution> conv = Convolution.of(node, survey);
        if (conv.isPresent()) {
            publish(graph, node.output(), convolve(graph, conv.get()));
        } else if (survey.soleReader(node.input(0)).isPresent() && isAbsorbed(node)) {
            publish(graph, node.output(), bytes(graph, node.input(0)));
        } else {
            // The runtime turns a step between a DequantizeLinear and a QuantizeLinear into one on bytes.
            List<String> results = node.outputs().stream().map(graph::freshName).toList();
            graph.add(node.withOutputs(results));
            for (int i = 0; i < results.size(); i++) {
                String output = node.outputs().get(i);
                CalibrationRange range = MOVING.contains(node.op()) ? bytes(graph, node.input(0)).range : range(output);
                publish(graph, output, quantise(graph, results.get(i), range));
            }
        }
    }

    /** A clamp needs no node if its input was given the clamp's range, since bytes saturate. */
    private boolean isAbsorbed(Node clamp) {
        return CLAMPING.contains(clamp.op())
                && chosen.contains(clamp)
                && survey.writer(clamp.input(0))
                        .filter(writer -> !isStep(writer) || COMPUTING.contains(writer.op()))
                        .isPresent()
                && clamp.real("min", 0) == 0
                && (clamp.input(1).isEmpty()
                        || survey.constant(clamp.input(1))
                                .filter(min -> min.getDouble(0) <= 0)
                                .isPresent());
    }

    private CalibrationRange range(String value) {
        Optional<Node> clamp = survey.soleReader(value).filter(this::isAbsorbed);
        CalibrationRange seen =
                requireNonNull(ranges.get(clamp.map(Node::output).orElse(value)));
        List<Node> readers = survey.readers(value);
        boolean swish = readers.size() == 2
                && survey.isOnlyFor(value, readers)
                && readers.get(0).op().equals("Sigmoid")
                && readers.get(1).op().equals("Mul")
                && survey.isOnlyFor(readers.get(0).output(), readers);
        return swish ? new CalibrationRange(Math.max(seen.low(), SWISH_FLOOR), seen.high()) : seen;
    }

    private Bytes convolve(GraphBuilder graph, Convolution conv) {
        Bytes input = bytes(graph, conv.input());
        int filters = conv.outputChannels();
        float[] steps = new float[filters];
        long[] bias = new long[filters];
        ByteBuffer levels = ByteBuffer.allocate(conv.weights().count());
        for (int filter = 0; filter < filters; filter++) {
            float[] weights = conv.filters(filter, filter + 1).floats();
            double offset = conv.bias().getDouble(filter) / input.range.step();
            // The bias of a filter of tiny weights must still fit in 32 bits.
            float step = Math.max(1e-12f, (float) Math.abs(offset) / (1 << 30));
            for (float weight : weights) {
                step = Math.max(step, Math.abs(weight) / MAX_WEIGHT);
            }
            for (float weight : weights) {
                levels.put((byte) Math.round(weight / step));
            }
            steps[filter] = step;
            bias[filter] = Math.round(offset / step);
        }
        CalibrationRange range = range(conv.node().output());
        String step = graph.scalar(range.step());
        String zero = graph.scalar(DataType.UINT8, range.zero());
        String result = conv.addLike(
                graph,
                op(graph, "QLinearConv"),
                input.value,
                input.step,
                input.zero,
                graph.constant(
                        Tensor.wrap(DataType.INT8, levels.flip(), conv.weights().shape())),
                graph.floats(steps),
                graph.scalar(DataType.INT8, 0),
                step,
                zero,
                graph.constant(Tensor.of(bias, filters).cast(DataType.INT32)));
        return new Bytes(result, step, zero, range);
    }

    private Bytes bytes(GraphBuilder graph, String value) {
        return quantised.computeIfAbsent(value, plain -> quantise(graph, plain, requireNonNull(ranges.get(plain))));
    }

    private static Bytes quantise(GraphBuilder graph, String value, CalibrationRange range) {
        String step = graph.scalar(range.step());
        String zero = graph.scalar(DataType.UINT8, range.zero());
        return new Bytes(graph.add(op(graph, "QuantizeLinear"), value, step, zero), step, zero, range);
    }

    /** Gives a value both as bytes and, under its old name, as floats. What nothing reads is dropped later. */
    private void publish(GraphBuilder graph, String name, Bytes bytes) {
        quantised.put(name, bytes);
        graph.node(op(graph, "DequantizeLinear"), bytes.value, bytes.step, bytes.zero)
                .writing(name);
    }

    /** The standard has these operators from opset 10. The runtime has its own for older graphs. */
    private static String op(GraphBuilder graph, String name) {
        return graph.opset() >= 10 ? name : "com.microsoft:" + name;
    }
}
