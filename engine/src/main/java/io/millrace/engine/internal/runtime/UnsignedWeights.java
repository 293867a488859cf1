package io.millrace.engine.internal.runtime;

import io.millrace.engine.internal.graph.Attribute;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.onnx.OnnxWriter;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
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

    /** @param activationZeroPoint its place among the inputs, unless the operator takes no bytes but its weights */
    private record Operator(OptionalInt activationZeroPoint, List<Operand> operands) {
        static Operator of(int activationZeroPoint, int weights, int zeroPoint) {
            return new Operator(OptionalInt.of(activationZeroPoint), List.of(new Operand(weights, zeroPoint)));
        }

        static Operator of(Operand... operands) {
            return new Operator(OptionalInt.empty(), List.of(operands));
        }
    }

    /** By their names in the standard domain or in the runtime's own. */
    private static final Map<String, Operator> OPERATORS = Map.of(
            "QLinearConv", Operator.of(2, 3, 5),
            "QLinearMatMul", Operator.of(2, 3, 5),
            "QGemm", Operator.of(2, 3, 5),
            "QAttention", Operator.of(6, 1, 7),
            "MatMulInteger", Operator.of(2, 1, 3),
            "MatMulIntegerToFloat", Operator.of(4, 1, 5),
            "DequantizeLinear", Operator.of(new Operand(0, 2)),
            "DynamicQuantizeMatMul", Operator.of(new Operand(1, 3)),
            "DynamicQuantizeLSTM", Operator.of(new Operand(1, 9), new Operand(2, 11)));

    private final Graph graph;
    private final Model model;
    private final String scope;
    private final GraphBuilder builder;
    private final Map<String, Tensor> constants = new HashMap<>();
    private final Set<String> signed = new HashSet<>();
    private final Set<String> foldable = new HashSet<>();
    private final Map<String, String> shifted = new HashMap<>();

    /** What a graph shares with its subgraphs. */
    private record Model(GraphBuilder main, Map<String, Iterable<Tensor>> deferred, BooleanSupplier saturates) {}

    private UnsignedWeights(Graph graph, GraphBuilder builder, Model model, String scope) {
        this.graph = graph;
        this.builder = builder.scope(scope);
        this.model = model;
        this.scope = scope;
    }

    /**
     * Large weights become inputs, and their contents are put in {@code deferred}, so that only one is on the heap at a time.
     *
     * @param saturates asked only about a graph that has signed, constant weights
     */
    static Graph apply(Graph graph, Map<String, Iterable<Tensor>> deferred, BooleanSupplier saturates) {
        if (graph.andSubgraphs()
                .flatMap(part -> part.nodes().stream())
                .noneMatch(node -> OPERATORS.containsKey(name(node)))) {
            return graph;
        }
        GraphBuilder main = GraphBuilder.rewriting(graph);
        return new UnsignedWeights(graph, main, new Model(main, deferred, saturates), "unsigned").rewrite();
    }

    private static String name(Node node) {
        return node.op().replace("com.microsoft:", "");
    }

    private Graph rewrite() {
        // A subgraph's names hide those of the graphs around it.
        Set<String> own = graph.names();
        List.of(constants.keySet(), signed, foldable).forEach(outer -> outer.removeAll(own));
        constants.putAll(graph.constants());
        graph.constants().forEach((name, constant) -> note(name, constant.type() == DataType.INT8, true));
        graph.inputs().forEach(input -> note(builder.input(input), input.type() == DataType.INT8, false));
        for (Node node : graph.nodes()) {
            Operator operator = OPERATORS.get(name(node));
            builder.add(
                    operator != null && overflows(node, operator)
                            ? withUnsignedWeights(node, operator)
                            : withSubgraphsRewritten(node));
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

    /** The rest mostly give the type of their first input. Where they do not, a zero point shows it to their consumer. */
    private boolean givesSignedBytes(Node node) {
        return switch (name(node)) {
            case "Cast" -> node.integer("to", 0) == DataType.INT8.onnxCode();
            case "QuantizeLinear" ->
                signed.contains(node.input(2)) || node.integer("output_dtype", 0) == DataType.INT8.onnxCode();
            case "Where", "QLinearConcat" -> signed.contains(node.input(1));
            case "DequantizeLinear", "DynamicQuantizeLinear", "ConvInteger", "MatMulInteger" -> false;
            default -> signed.contains(node.input(0));
        };
    }

    private boolean overflows(Node node, Operator operator) {
        List<String> weights = operator.operands().stream()
                .map(operand -> node.input(operand.weights()))
                .toList();
        boolean hasSignedActivations = operator.activationZeroPoint().stream()
                .anyMatch(zeroPoint -> signed.contains(node.input(zeroPoint)) || signed.contains(node.input(0)));
        return !hasSignedActivations
                && signed.containsAll(weights)
                && foldable.containsAll(weights)
                && model.saturates().getAsBoolean()
                && weights.stream().anyMatch(this::mayBeLarge);
    }

    private boolean mayBeLarge(String weights) {
        Tensor known = constants.get(weights);
        return known == null || IntStream.range(0, known.count()).anyMatch(i -> Math.abs(known.getLong(i)) > SAFE);
    }

    private Node withUnsignedWeights(Node node, Operator operator) {
        List<String> inputs = new ArrayList<>(node.inputs());
        for (Operand operand : operator.operands()) {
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
        return name(node).equals("DequantizeLinear")
                ? builder.add("Expand", zero, builder.add("Shape", node.input(1)))
                : zero;
    }

    private String shift(String value) {
        return shifted.computeIfAbsent(value, name -> {
            Tensor known = constants.get(name);
            if (known != null) {
                return known.sizeBytes() <= OnnxWriter.INLINE_BYTES ? builder.constant(shift(known)) : defer(known);
            }
            String sums = builder.add("Add", builder.cast(name, DataType.INT32), builder.scalar(DataType.INT32, SHIFT));
            return builder.cast(sums, DataType.UINT8);
        });
    }

    private String defer(Tensor weights) {
        String name = model.main()
                .input(TensorSpec.of(model.main().freshName("unsigned weights"), DataType.UINT8, weights.shape()));
        model.deferred().put(name, () -> List.of(shift(weights)).iterator());
        return name;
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
                UnsignedWeights inner = new UnsignedWeights(
                        subgraph.value(), GraphBuilder.rewriting(subgraph.value()), model, scope + "~inner");
                inner.constants.putAll(constants);
                inner.signed.addAll(signed);
                inner.foldable.addAll(foldable);
                rewritten = rewritten.with(attribute.getKey(), inner.rewrite());
            }
        }
        return rewritten;
    }
}
