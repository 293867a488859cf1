package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The inputs and outputs of the main graph. They have the names of their nodes, as in TensorFlow.js. */
final class GraphSignature {
    /** Without a signature, the outputs are the nodes that nothing consumes, except for these operators. */
    private static final Set<String> NO_OUTPUTS =
            Set.of("Const", "Placeholder", "NoOp", "Assert", "Switch", "TensorArrayCloseV3");

    private final ImportScope scope;
    private final GraphBuilder builder;
    private final Map<Edge, Wire.Signature.Port> declared = new HashMap<>();
    private final Set<String> inputs = new HashSet<>();
    private final Map<String, String> newNames = new HashMap<>();
    private long lastSymbol = Value.DYNAMIC;

    GraphSignature(Wire.Signature signature, ImportScope scope) {
        this.scope = scope;
        this.builder = scope.ops().emitter().builder();
        signature.getOutputsMap().values().forEach(port -> declared.put(Edge.parse(port.getName()), port));
        signature.getInputsMap().values().forEach(port -> declared.put(Edge.parse(port.getName()), port));
    }

    static List<Edge> outputs(Wire.Signature signature, NodeGraph body, Regions regions) {
        if (signature.getOutputsCount() > 0) {
            return signature.getOutputsMap().values().stream()
                    .map(port -> Edge.parse(port.getName()))
                    .distinct()
                    .toList();
        }
        return body.sinks().stream()
                .filter(node -> !NO_OUTPUTS.contains(node.getOp())
                        && regions.enclosing(node).isEmpty())
                .map(node -> new Edge(node.getName(), 0))
                .toList();
    }

    /** Declares the placeholders that the outputs need or the signature names. */
    void declareInputs(List<Wire.NodeDef> nodes) {
        Set<String> live =
                scope.function().live().stream().map(Wire.NodeDef::getName).collect(Collectors.toSet());
        for (Wire.NodeDef node : nodes) {
            Attributes attributes = new Attributes(node);
            Edge edge = new Edge(node.getName(), 0);
            boolean wanted = declared.containsKey(edge)
                    ? node.getOp().startsWith("Placeholder")
                    : (node.getOp().equals("Placeholder") && live.contains(node.getName()));
            if (wanted && attributes.type("dtype") != DataType.UNDEFINED) {
                long[] shape = attributes
                        .shape("shape")
                        .filter(own -> !own.getUnknownRank())
                        .or(() -> declaredShape(edge))
                        .map(this::lengths)
                        .orElse(null);
                Value input = Value.named(node.getName(), inputType(attributes), shape);
                inputs.add(builder.input(input.spec(node.getName(), false)));
                scope.bind(node.getName(), input);
            }
        }
    }

    /** Translates all that the outputs need. A node's result gets the node's name, so that the graph can be cut there. */
    Graph graph() {
        scope.function().results().forEach(this::declareOutput);
        scope.results().forEach((node, results) -> {
            if (!scope.function().results().contains(new Edge(node, 0))
                    && !results.isEmpty()
                    && results.get(0) instanceof Value value
                    && value.name().startsWith(node + "~")) {
                newNames.putIfAbsent(value.name(), node);
            }
        });
        return builder.build().renamed(name -> newNames.getOrDefault(name, name));
    }

    private void declareOutput(Edge edge) {
        if (!scope.function().regions().enclosing(edge).isEmpty()) {
            throw new ModelException("the output '" + edge + "' lies inside a loop or a branch");
        }
        TensorOps g = scope.ops();
        Operand operand = scope.get(edge);
        if (operand instanceof Operand.Refused) {
            return;
        }
        Value result = NodeContext.tensor(operand);
        g.emitter().scope(edge.toString());
        // TensorFlow.js has one type of integer.
        Value contiguous =
                g.emitter().contiguous(result.type() == DataType.INT64 ? g.cast(result, DataType.INT32) : result);
        String name = g.emitter().name(contiguous);
        boolean renamed = !contiguous.isConstant()
                && !inputs.contains(name)
                && newNames.putIfAbsent(name, edge.toString()) == null;
        Value described = declaredShape(edge)
                .map(shape -> contiguous.withShape(lengths(shape)))
                .orElse(contiguous);
        builder.output(name, described.spec(renamed ? name : edge.toString(), false));
    }

    private Optional<Wire.Shape> declaredShape(Edge edge) {
        return Optional.ofNullable(declared.get(edge))
                .map(Wire.Signature.Port::getTensorShape)
                .filter(shape -> shape.getDimCount() > 0);
    }

    private long[] lengths(Wire.Shape shape) {
        return shape.getDimList().stream()
                .mapToLong(dim -> dim.getSize() < 0 ? --lastSymbol : dim.getSize())
                .toArray();
    }

    private static DataType inputType(Attributes attributes) {
        return switch (attributes.wireType("dtype")) {
            case DT_UINT8 -> DataType.UINT8;
            case DT_INT8 -> DataType.INT8;
            case DT_INT16 -> DataType.INT16;
            case DT_INT32 -> DataType.INT32;
            default -> attributes.type("dtype");
        };
    }
}
