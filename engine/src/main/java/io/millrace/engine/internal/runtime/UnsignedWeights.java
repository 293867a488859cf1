package io.millrace.engine.internal.runtime;

import io.millrace.engine.internal.graph.Attribute;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * Without VNNI, the sum of two products of an unsigned and a signed byte saturates at 16 bits. This shifts signed weights
 * and their zero points by 128, which changes no value, so that the runtime takes its slower, exact kernels.
 *
 * <p>The runtime's own option for this, {@code x64quantprecision}, ends the process where a zero point is left out, misses
 * {@code QLinearMatMul} from opset 21 on, and cannot load layers with signed activations.
 */
final class UnsignedWeights {
    private static final int SHIFT = 128;

    /** No two products with weights up to this size saturate. */
    private static final int SAFE = 64;

    /** Where an operator takes a tensor of weights, and its zero point. */
    private record Operand(int weights, int zeroPoint) {}

    private static final Map<String, List<Operand>> OPERANDS = Map.of(
            "DequantizeLinear", List.of(new Operand(0, 2)),
            "QLinearConv", List.of(new Operand(3, 5)),
            "QLinearMatMul", List.of(new Operand(3, 5)),
            "MatMulInteger", List.of(new Operand(1, 3)),
            "com.microsoft:QGemm", List.of(new Operand(3, 5)),
            "com.microsoft:QAttention", List.of(new Operand(1, 7)),
            "com.microsoft:MatMulIntegerToFloat", List.of(new Operand(1, 5)),
            "com.microsoft:DynamicQuantizeMatMul", List.of(new Operand(1, 3)),
            "com.microsoft:DynamicQuantizeLSTM", List.of(new Operand(1, 9), new Operand(2, 11)));

    private final Graph graph;
    private final BooleanSupplier saturates;
    private final String scope;
    private final GraphBuilder builder;
    private final Map<String, Tensor> constants = new HashMap<>();
    private final Set<String> signed = new HashSet<>();
    private final Set<String> foldable = new HashSet<>();
    private final Map<String, String> shifted = new HashMap<>();

    private UnsignedWeights(Graph graph, BooleanSupplier saturates, String scope) {
        this.graph = graph;
        this.saturates = saturates;
        this.scope = scope;
        this.builder = GraphBuilder.rewriting(graph).scope(scope);
    }

    /** @param saturates asked only about a graph that has weights to shift */
    static Graph apply(Graph graph, BooleanSupplier saturates) {
        boolean quantised = graph.andSubgraphs()
                .flatMap(part -> part.nodes().stream())
                .anyMatch(node -> OPERANDS.containsKey(node.op()));
        return quantised ? new UnsignedWeights(graph, saturates, "unsigned").rewrite() : graph;
    }

    private Graph rewrite() {
        constants.putAll(graph.constants());
        graph.constants().forEach((name, constant) -> note(name, constant.type() == DataType.INT8, true));
        graph.inputs().forEach(input -> note(builder.input(input), input.type() == DataType.INT8, false));
        for (Node node : graph.nodes()) {
            builder.add(withSubgraphsRewritten(overflows(node) ? withUnsignedWeights(node) : node));
            boolean isFoldable = foldable.containsAll(node.reads());
            node.outputs().forEach(output -> note(output, givesSignedBytes(node), isFoldable));
        }
        graph.outputs().forEach(output -> builder.output(output.name(), output));
        return builder.build();
    }

    private void note(String value, boolean isSigned, boolean isFoldable) {
        if (isSigned && !value.isEmpty()) {
            signed.add(value);
        }
        if (isFoldable) {
            foldable.add(value);
        }
    }

    /** All other operators that take bytes give the type of their first input. */
    private boolean givesSignedBytes(Node node) {
        return switch (node.op()) {
            case "Cast" -> node.integer("to", 0) == DataType.INT8.onnxCode();
            case "QuantizeLinear" ->
                signed.contains(node.input(2)) || node.integer("output_dtype", 0) == DataType.INT8.onnxCode();
            case "DequantizeLinear", "DynamicQuantizeLinear", "ConvInteger", "MatMulInteger" -> false;
            default -> signed.contains(node.input(0));
        };
    }

    private boolean overflows(Node node) {
        List<String> weights = OPERANDS.getOrDefault(node.op(), List.of()).stream()
                .map(operand -> node.input(operand.weights()))
                .toList();
        boolean hasSignedActivations = signed.contains(node.input(0)) && !weights.contains(node.input(0));
        return !hasSignedActivations
                && signed.containsAll(weights)
                && foldable.containsAll(weights)
                && weights.stream().anyMatch(this::mayBeLarge)
                && saturates.getAsBoolean();
    }

    private boolean mayBeLarge(String weights) {
        Tensor known = constants.get(weights);
        return known == null || IntStream.range(0, known.count()).anyMatch(i -> Math.abs(known.getLong(i)) > SAFE);
    }

    private Node withUnsignedWeights(Node node) {
        List<String> inputs = new ArrayList<>(node.inputs());
        for (Operand operand : OPERANDS.getOrDefault(node.op(), List.of())) {
            while (inputs.size() <= operand.zeroPoint()) {
                inputs.add("");
            }
            String zeroPoint = node.input(operand.zeroPoint());
            inputs.set(operand.weights(), shift(node.input(operand.weights())));
            inputs.set(operand.zeroPoint(), zeroPoint.isEmpty() ? shiftedZero(node) : shift(zeroPoint));
        }
        return node.withInputs(inputs);
    }

    /** The zero point of a {@code DequantizeLinear} has the shape of its scale. */
    private String shiftedZero(Node node) {
        String zero = builder.scalar(DataType.UINT8, SHIFT);
        return node.op().equals("DequantizeLinear")
                ? builder.add("Expand", zero, builder.add("Shape", node.input(1)))
                : zero;
    }

    private String shift(String value) {
        return shifted.computeIfAbsent(value, name -> {
            Tensor known = constants.get(name);
            if (known != null) {
                return builder.constant(shift(known));
            }
            String sums = builder.add("Add", builder.cast(name, DataType.INT32), builder.scalar(DataType.INT32, SHIFT));
            return builder.cast(sums, DataType.UINT8);
        });
    }

    private static Tensor shift(Tensor signed) {
        byte[] bytes = new byte[signed.count()];
        signed.bytes().get(bytes);
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) (bytes[i] + SHIFT);
        }
        return Tensor.wrap(DataType.UINT8, ByteBuffer.wrap(bytes), signed.shape());
    }

    private Node withSubgraphsRewritten(Node node) {
        Node rewritten = node;
        for (Map.Entry<String, Attribute> attribute : node.attributes().entrySet()) {
            if (attribute.getValue() instanceof Attribute.Subgraph subgraph) {
                UnsignedWeights inner = new UnsignedWeights(subgraph.value(), saturates, scope + "~inner");
                inner.constants.putAll(constants);
                inner.signed.addAll(signed);
                inner.foldable.addAll(foldable);
                rewritten = rewritten.with(attribute.getKey(), inner.rewrite());
            }
        }
        return rewritten;
    }
}
