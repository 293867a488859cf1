package io.millrace.engine.internal.format.tfjs;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Limits;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.Attribute;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.internal.runtime.Probe;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Asks the runtime for one node's output shapes, or its constant outputs. Networks repeat layers, so results are
 * cached.
 */
final class NodeProbe {
    /** The operators whose shapes depend on the values of floating-point inputs. */
    private static final Set<String> SHAPED_BY_REALS = Set.of("Resize", "Range");

    /** Past this total, large constants are left for the runtime to compute when it loads the model. */
    private static final long MAX_FOLDED_BYTES = 32 << 20;

    /** An operand is a {@link Tensor}, a {@link TensorSpec}, or the empty name. */
    private record Query(String op, Map<String, Attribute> attributes, List<Object> operands, int outputs) {}

    private final Limits limits;
    private final Map<Query, List<TensorSpec>> specs = new HashMap<>();
    private final Map<Query, List<Tensor>> contents = new HashMap<>();
    private long foldedBytes;

    NodeProbe(Limits limits) {
        this.limits = limits;
    }

    List<TensorSpec> specs(String op, Map<String, Attribute> attributes, List<Value> inputs, int outputs) {
        List<Object> operands = inputs.stream()
                .map(input -> input.type() == DataType.UNDEFINED
                        ? ""
                        : mayShape(op, input) ? input.constant() : (Object) input.spec("", true))
                .toList();
        return specs.computeIfAbsent(new Query(op, Map.copyOf(attributes), operands, outputs), query -> {
            Graph graph = graph(query);
            Map<String, TensorSpec> found = Probe.specs(graph);
            return graph.outputs().stream()
                    .map(output -> requireNonNull(found.get(output.name())))
                    .toList();
        });
    }

    /** The outputs of a node whose inputs are all known or absent, unless they would take too much memory. */
    Optional<List<Tensor>> contents(
            String op, Map<String, Attribute> attributes, List<Value> inputs, List<TensorSpec> outputs) {
        if (!outputs.stream().allMatch(TensorSpec::isFixed)) {
            return Optional.empty();
        }
        long sizeBytes = 0;
        for (TensorSpec output : outputs) {
            if (output.type().sizeBytes(output.shape()) > limits.maxTensorBytes()) {
                throw new ModelException("its result " + output.type() + Arrays.toString(output.shape())
                        + " is past the limit of " + limits.maxTensorBytes() + " bytes");
            }
            sizeBytes += output.type().sizeBytes(output.shape());
        }
        if (sizeBytes > Long.BYTES * Emitter.SMALL_ELEMENTS && foldedBytes + sizeBytes > MAX_FOLDED_BYTES) {
            return Optional.empty();
        }
        foldedBytes += sizeBytes;
        List<Object> operands = inputs.stream()
                .map(input -> input.hasRank() ? (Object) input.elements() : "")
                .toList();
        return Optional.of(
                contents.computeIfAbsent(new Query(op, Map.copyOf(attributes), operands, outputs.size()), query -> {
                    Graph graph = graph(query);
                    return List.copyOf(
                            Probe.evaluate(graph, graph.nodes().get(0).outputs())
                                    .values());
                }));
    }

    private static boolean mayShape(String op, Value input) {
        return input.isConstant()
                && input.count() <= Emitter.SMALL_ELEMENTS
                && (!input.type().isFloating() || SHAPED_BY_REALS.contains(op));
    }

    private static Graph graph(Query query) {
        List<TensorSpec> inputs = new ArrayList<>();
        Map<String, Tensor> constants = new HashMap<>();
        List<String> names = new ArrayList<>();
        for (Object operand : query.operands()) {
            String name = operand instanceof String absent ? absent : "input" + names.size();
            names.add(name);
            if (operand instanceof Tensor tensor) {
                constants.put(name, tensor);
            } else if (operand instanceof TensorSpec spec) {
                inputs.add(spec.named(name));
            }
        }
        List<String> outputs =
                IntStream.range(0, query.outputs()).mapToObj(i -> "output" + i).toList();
        Node node = new Node("", query.op(), names, outputs, query.attributes());
        return new Graph(
                Opsets.IMPORTED,
                inputs,
                outputs.stream().map(TensorSpec::unknown).toList(),
                constants,
                List.of(node));
    }
}
