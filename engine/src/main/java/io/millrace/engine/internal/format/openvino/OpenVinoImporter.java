package io.millrace.engine.internal.format.openvino;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Limits;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.ComputeType;
import io.millrace.engine.internal.format.UnsupportedFeatureException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.internal.graph.UnsupportedFeatures;
import io.millrace.engine.internal.pass.Optimizer;
import io.millrace.engine.internal.runtime.Probe;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Converts the layers of one model into a graph, with one rule for each layer type. */
final class OpenVinoImporter {
    private static final Pattern KNOWN_OPSET = Pattern.compile("opset([1-9]|1[0-6])");

    private final Weights weights;
    private final Limits limits;
    private final GraphBuilder root = new GraphBuilder(Opsets.IMPORTED);
    private final UnsupportedFeatures unsupported = new UnsupportedFeatures();
    private final Map<String, Tensor> evaluated = new HashMap<>();

    /** The outputs of the model's layers, without those inside branches and loops. */
    private final List<Value> tensors = new ArrayList<>();

    private final Set<String> boundary = new HashSet<>();

    OpenVinoImporter(Weights weights, Limits limits) {
        this.weights = weights;
        this.limits = limits;
    }

    Graph graph(Network network) {
        network.layers().forEach(layer -> declared(layer).forEach(port -> root.reserve(port.name())));
        network.ofType("Result").forEach(result -> root.reserve(outputName(result, "")));
        Map<String, Value> inputs = new HashMap<>();
        network.ofType("Parameter")
                .forEach(layer -> inputs.put(layer.id(), withLayerErrors(layer, () -> input(layer))));
        Map<String, Value> results = translate(network, root, inputs, tensors);
        unsupported.throwIfAny();
        Map<String, String> names = new HashMap<>();
        for (Layer result : network.ofType("Result")) {
            output(result, requireNonNull(results.get(result.id())), names);
        }
        for (Value tensor : tensors) {
            if (!names.containsKey(tensor.name())
                    && !boundary.contains(tensor.name())
                    && boundary.add(tensor.declared().name())) {
                names.put(tensor.name(), tensor.declared().name());
            }
        }
        Graph graph = root.build();
        checkShapes(graph);
        return Optimizer.normalize(graph.renamed(name -> names.getOrDefault(name, name)));
    }

    /** Converts a network into a graph or subgraph. Parameters and results are keyed by their layers' ids. */
    Map<String, Value> translate(Network network, GraphBuilder graph, Map<String, Value> parameters) {
        return translate(network, graph, parameters, new ArrayList<>());
    }

    private Map<String, Value> translate(
            Network network, GraphBuilder graph, Map<String, Value> parameters, List<Value> seen) {
        Map<Layer.Source, Value> values = new HashMap<>();
        Map<String, Value> results = new HashMap<>();
        for (Layer layer : network.sorted()) {
            List<Value> inputs = layer.inputs().stream()
                    .map(source -> requireNonNull(values.get(source)))
                    .toList();
            if (layer.type().equals("Result")) {
                results.put(layer.id(), withLayerErrors(layer, () -> inputs.get(0)));
                continue;
            }
            List<Value> outputs = withLayerErrors(
                    layer,
                    () -> layer.type().equals("Parameter")
                            ? List.of(requireNonNull(parameters.get(layer.id()), "nothing feeds it"))
                            : apply(layer, inputs, graph));
            List<Layer.Source> sources = layer.sources();
            for (int i = 0; i < Math.min(sources.size(), outputs.size()); i++) {
                values.put(sources.get(i), outputs.get(i));
            }
            if (outputs.size() < sources.size()) {
                throw new ModelException(layer + " has more output ports than outputs");
            }
            seen.addAll(outputs);
        }
        return results;
    }

    Weights weights() {
        return weights;
    }

    /** The contents of a value of the kind {@code CONSTANT}. */
    Tensor evaluate(String value) {
        return root.constantOf(value)
                .orElseGet(() -> evaluated.computeIfAbsent(value, name -> {
                    Graph part = root.partFor(name);
                    checkShapes(part);
                    return requireNonNull(Probe.evaluate(part, List.of(name)).get(name));
                }));
    }

    private List<Value> apply(Layer layer, List<Value> inputs, GraphBuilder graph) {
        Value.Kind kind = kind(layer, inputs);
        // Constants go to the outermost graph, where they are folded, also from the body of a loop.
        GraphBuilder target = (kind == Value.Kind.CONSTANT ? root : graph).scope(layer.name());
        List<Value> ports = layer.outputs().stream()
                .map(port -> Value.of("", typed(port, inputs), kind))
                .toList();
        Optional<Function<NodeContext, List<String>>> rule = Rules.ALL.find(layer.type());
        String version = layer.xml().get("version");
        try {
            if (rule.isPresent() && KNOWN_OPSET.matcher(version).matches()) {
                List<String> names = rule.get().apply(new NodeContext(layer, inputs, ports, target, this));
                return IntStream.range(0, Math.min(names.size(), ports.size()))
                        .mapToObj(i -> Value.of(names.get(i), ports.get(i).declared(), kind))
                        .toList();
            }
            unsupported.add(rule.isPresent() ? layer.type() + " of '" + version + "'" : layer.type(), layer.name());
        } catch (UnsupportedFeatureException refusal) {
            refusal.addTo(unsupported, layer.type(), layer.name());
        }
        // Stand-in outputs let the import go on, and find all else that is unsupported.
        return ports.stream()
                .map(port -> Value.of(
                        root.freshName(layer.name()),
                        port.declared(),
                        kind == Value.Kind.CONSTANT ? Value.Kind.SHAPED : kind))
                .toList();
    }

    private static Value.Kind kind(Layer layer, List<Value> inputs) {
        if (layer.type().equals("ShapeOf") && inputs.get(0).isFixed()) {
            return Value.Kind.CONSTANT;
        }
        boolean bounded = Set.of("NonZero", "NonMaxSuppression").contains(layer.type())
                && layer.outputs().get(0).isFixed();
        if (bounded) {
            return Value.Kind.UNSHAPED;
        }
        boolean nested =
                layer.xml().children().stream().anyMatch(child -> child.tag().endsWith("body"));
        return inputs.stream()
                .map(Value::kind)
                .reduce(nested ? Value.Kind.SHAPED : Value.Kind.CONSTANT, (a, b) -> a.compareTo(b) > 0 ? a : b);
    }

    /** Early files leave out the precision of some ports. */
    private static TensorSpec typed(TensorSpec port, List<Value> inputs) {
        return port.type() == DataType.UNDEFINED && !inputs.isEmpty()
                ? new TensorSpec(port.name(), inputs.get(0).declared().type(), port.axes())
                : port;
    }

    private Value input(Layer layer) {
        TensorSpec port = layer.outputs().get(0);
        if (port.type() == DataType.UNDEFINED) {
            unsupported.add("Parameter with element_type '" + layer.data().get("element_type") + "'", layer.name());
        }
        if (layer.data().get("shape").equals("...")) {
            unsupported.add("Parameter with an unknown rank", layer.name());
        }
        if (!boundary.add(port.name())) {
            throw new ModelException("two inputs are named '" + port.name() + "'");
        }
        long[] shape = layer.data().attributes().containsKey("shape") ? layer.shape() : port.shape();
        DataType type = ComputeType.exposed(port.type());
        String name = root.scope(layer.name()).input(TensorSpec.of(port.name(), type, shape));
        return Value.of(
                cast(name, type, ComputeType.of(type)),
                TensorSpec.of(port.name(), port.type(), shape),
                Arrays.equals(shape, port.shape()) ? Value.Kind.SHAPED : Value.Kind.UNSHAPED);
    }

    private void output(Layer result, Value value, Map<String, String> names) {
        String wanted = outputName(result, value.declared().name());
        String name = boundary.add(wanted) ? wanted : root.freshName(wanted);
        DataType type = ComputeType.exposed(value.declared().type());
        String source = cast(value.name(), value.spec().type(), type);
        if (names.containsKey(source)
                || boundary.contains(source)
                || root.constantOf(source).isPresent()) {
            source = root.add("Identity", source);
        }
        names.put(source, name);
        root.output(
                source,
                new TensorSpec(
                        source, type, value.spec().rank() > 0 ? value.spec().axes() : null));
    }

    private static String outputName(Layer result, String fallback) {
        return Layer.anyName(result.xml().get("output_names"), fallback);
    }

    private String cast(String value, DataType from, DataType to) {
        return from == to ? value : root.cast(value, to);
    }

    /**
     * Checks the declared shapes, which the rules rely on, against the inferred ones, and refuses tensors too large to
     * fold.
     */
    private void checkShapes(Graph graph) {
        Map<String, TensorSpec> specs = Probe.specs(graph);
        for (Value tensor : tensors) {
            TensorSpec found = specs.getOrDefault(tensor.name(), tensor.spec());
            if (found.isFixed()
                    && found.rank() == tensor.spec().rank()
                    && !tensor.spec().accepts(found.shape())) {
                throw new ModelException("the tensor '" + tensor.declared().name() + "' is declared as "
                        + tensor.spec().axes() + ", but its layer makes " + found.axes());
            }
        }
        // Weights grow eightfold at the most when they are unpacked.
        long maxBytes = Math.max(limits.maxTensorBytes(), 8 * graph.weightBytes());
        for (TensorSpec spec : specs.values()) {
            if (spec.isFixed() && spec.type().sizeBytes(spec.shape()) > maxBytes) {
                throw new ModelException(
                        "the tensor " + spec + " is past the limit of " + limits.maxTensorBytes() + " bytes");
            }
        }
    }

    private static List<TensorSpec> declared(Layer layer) {
        return withLayerErrors(layer, layer::outputs);
    }

    /** Rules do not validate each attribute and index, so any exception from one is reported as a malformed layer. */
    private static <T> T withLayerErrors(Layer layer, Supplier<T> step) {
        try {
            return step.get();
        } catch (ModelException e) {
            throw e;
        } catch (RuntimeException e) {
            throw layer.malformed(e);
        }
    }
}
