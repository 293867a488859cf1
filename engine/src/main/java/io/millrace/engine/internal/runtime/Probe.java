package io.millrace.engine.internal.runtime;

import static java.util.Objects.requireNonNull;

import ai.onnxruntime.NodeInfo;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.ModelException;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.UnsupportedFeatures;
import io.millrace.engine.internal.onnx.OnnxWriter;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Shape inference and constant evaluation, both done by ONNX Runtime. */
public final class Probe {
    private static final Pattern UNKNOWN_OPERATOR = Pattern.compile("No Op registered|not a registered function/op");
    private static final String RANK = "~rank";

    private Probe() {}

    /**
     * The type and shape of every tensor in the graph, as far as they follow from its inputs. No weights are loaded,
     * so this is quick whatever their size.
     *
     * @throws ModelException if the runtime cannot take the graph
     */
    public static Map<String, TensorSpec> specs(Graph graph) {
        Map<String, TensorSpec> specs = new LinkedHashMap<>();
        graph.inputs().forEach(input -> specs.put(input.name(), input));
        graph.constants()
                .forEach((name, tensor) -> specs.put(name, TensorSpec.of(name, tensor.type(), tensor.shape())));
        if (graph.nodes().isEmpty()) {
            return specs;
        }
        Map<String, TensorSpec> asked = new LinkedHashMap<>();
        graph.producers().keySet().forEach(name -> asked.put(name, TensorSpec.unknown(name)));
        graph.outputs().forEach(output -> asked.replace(output.name(), output));
        Graph light = withoutWeights(graph).withOutputs(List.copyOf(asked.values()));
        Map<String, TensorSpec> found = ask(light);
        specs.putAll(found);
        List<String> shapeless = found.values().stream()
                .filter(spec -> spec.rank() == 0)
                .map(TensorSpec::name)
                .toList();
        rankless(light, shapeless)
                .forEach(name -> specs.computeIfPresent(name, (key, spec) -> new TensorSpec(key, spec.type(), null)));
        return specs;
    }

    /** The contents of values that depend on no input. */
    public static Map<String, Tensor> evaluate(Graph graph, Collection<String> values) {
        return evaluate(graph, Map.of(), values);
    }

    /** The contents of values that depend only on the given inputs. */
    public static Map<String, Tensor> evaluate(Graph graph, Map<String, Tensor> inputs, Collection<String> values) {
        List<TensorSpec> given = inputs.entrySet().stream()
                .map(input -> TensorSpec.of(
                        input.getKey(),
                        input.getValue().type(),
                        input.getValue().shape()))
                .toList();
        Graph part = graph.withInputs(given)
                .withOutputs(values.stream().map(TensorSpec::unknown).toList())
                .pruned();
        try (Session session = Session.open(part, EngineOptions.DEFAULT)) {
            return session.run(inputs, EngineOptions.DEFAULT.timeout());
        } catch (RecordException e) {
            throw new ModelException("a constant cannot be computed: " + e.getMessage(), e);
        }
    }

    private static Graph withoutWeights(Graph graph) {
        List<TensorSpec> inputs = new ArrayList<>(graph.inputs());
        Map<String, Tensor> small = new LinkedHashMap<>();
        graph.constants().forEach((name, tensor) -> {
            if (tensor.sizeBytes() <= OnnxWriter.INLINE_BYTES) {
                small.put(name, tensor);
            } else {
                inputs.add(TensorSpec.of(name, tensor.type(), tensor.shape()));
            }
        });
        return graph.withInputs(inputs).withConstants(small);
    }

    /** The Java API shows an unknown rank as a scalar. The length of a value's shape tells them apart. */
    private static List<String> rankless(Graph graph, List<String> shapeless) {
        if (shapeless.isEmpty()) {
            return shapeless;
        }
        List<Node> nodes = new ArrayList<>(graph.nodes());
        List<TensorSpec> outputs = new ArrayList<>(graph.outputs());
        for (String name : shapeless) {
            nodes.add(new Node("", "Shape", List.of(name), List.of(name + RANK), Map.of()));
            outputs.add(TensorSpec.unknown(name + RANK));
        }
        Map<String, TensorSpec> shapes = ask(graph.withNodes(nodes).withOutputs(outputs));
        return shapeless.stream()
                .filter(name ->
                        !Arrays.equals(requireNonNull(shapes.get(name + RANK)).shape(), new long[] {0}))
                .toList();
    }

    private static Map<String, TensorSpec> ask(Graph graph) {
        try {
            return outputs(graph);
        } catch (OrtException e) {
            if (isUnknownOperator(e)) {
                unknownOperators(graph).throwIfAny();
            }
            throw new ModelException("the runtime cannot load the graph: " + Ort.message(e), e);
        }
    }

    private static Map<String, TensorSpec> outputs(Graph graph) throws OrtException {
        try (OrtSession.SessionOptions options = Ort.options(1)) {
            // Shapes that the graph computes are known only after folding; nothing large is needed for that.
            options.setOptimizationLevel(OrtSession.SessionOptions.OptLevel.BASIC_OPT);
            options.addConfigEntry("optimization.constant_folding_max_output_size_in_bytes", "65536");
            try (OrtSession session = Ort.open(graph, Map.of(), options)) {
                Map<String, TensorSpec> specs = new LinkedHashMap<>();
                for (NodeInfo output : session.getOutputInfo().values()) {
                    if (output.getInfo() instanceof TensorInfo info) {
                        specs.put(output.getName(), Ort.spec(output.getName(), info));
                    }
                }
                return specs;
            }
        }
    }

    /** The runtime reports only the first operator that it lacks, so each operator is loaded alone. */
    private static UnsupportedFeatures unknownOperators(Graph graph) {
        Map<String, Node> firstUses = new LinkedHashMap<>();
        graph.andSubgraphs()
                .flatMap(part -> part.nodes().stream())
                .forEach(node -> firstUses.putIfAbsent(node.op(), node));
        UnsupportedFeatures unknown = new UnsupportedFeatures();
        firstUses.forEach((op, node) -> {
            Node alone = new Node("", op, List.of(), List.of("y"), Map.of());
            try {
                outputs(new Graph(
                        graph.opsets(), List.of(), List.of(TensorSpec.unknown("y")), Map.of(), List.of(alone)));
            } catch (OrtException e) {
                if (isUnknownOperator(e)) {
                    unknown.add(op, node.name());
                }
            }
        });
        return unknown;
    }

    private static boolean isUnknownOperator(OrtException error) {
        return UNKNOWN_OPERATOR.matcher(String.valueOf(error.getMessage())).find();
    }
}
