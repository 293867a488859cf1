package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.UnsupportedFeatureException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The values of one inlined function call, or of a loop or branch inside it. Each node is converted when it is first
 * needed.
 */
final class ImportScope {
    /** An error that already names its node, so that enclosing nodes do not add theirs. */
    private static final class NodeException extends ModelException {
        private static final long serialVersionUID = 1L;

        NodeException(Wire.NodeDef node, String message, Throwable cause) {
            super(node.getOp() + " node '" + node.getName() + "': " + message, cause);
        }
    }

    private final TfjsImporter importer;
    private final GraphFunction function;
    private final TensorOps ops;
    private final @Nullable ImportScope outer;
    private final Set<Regions.Region> regions = new HashSet<>();
    private final Map<String, List<Operand>> results = new HashMap<>();

    ImportScope(TfjsImporter importer, GraphFunction function, TensorOps ops) {
        this(importer, function, ops, null);
    }

    private ImportScope(TfjsImporter importer, GraphFunction function, TensorOps ops, @Nullable ImportScope outer) {
        this.importer = importer;
        this.function = function;
        this.ops = ops;
        this.outer = outer;
    }

    /** The scope of a loop or branch in this one. Nodes outside that region are still converted in this scope. */
    ImportScope inside(Regions.Region region, TensorOps innerOps) {
        ImportScope inner = new ImportScope(importer, function, innerOps, this);
        inner.regions.addAll(regions);
        inner.regions.add(region);
        return inner;
    }

    TfjsImporter importer() {
        return importer;
    }

    GraphFunction function() {
        return function;
    }

    TensorOps ops() {
        return ops;
    }

    /** The outputs of the nodes that were converted in this scope. */
    Map<String, List<Operand>> results() {
        return results;
    }

    void bind(String node, Operand... operands) {
        results.put(node, List.of(operands));
    }

    List<Operand> get(List<Edge> edges) {
        return edges.stream().map(this::get).toList();
    }

    Operand get(Edge edge) {
        Wire.NodeDef node = function.body().node(edge.node());
        if (node.getOp().equals("Const")) {
            return constant(node);
        }
        if (outer != null && !owns(node) && !results.containsKey(edge.node())) {
            return outer.get(edge);
        }
        if (!results.containsKey(edge.node())) {
            importer.nested(() -> translateUpTo(edge));
        }
        List<Operand> outputs = results.get(edge.node());
        if (outputs == null) {
            throw new ModelException("'" + edge + "' is read outside its loop or branch");
        }
        if (edge.index() < outputs.size()) {
            return outputs.get(edge.index());
        }
        if (!outputs.contains(Operand.Refused.OUTPUT)) {
            importer.unsupported().add(node.getOp() + " with its output " + edge.index() + " in use", node.getName());
        }
        return Operand.Refused.OUTPUT;
    }

    private Operand constant(Wire.NodeDef node) {
        try {
            return importer.isRefused(node)
                    ? Operand.Refused.OUTPUT
                    : Value.of(importer.weights().get(node.getName()));
        } catch (UnsupportedFeatureException refusal) {
            refusal.addTo(importer.unsupported(), node.getOp(), node.getName());
            return Operand.Refused.OUTPUT;
        }
    }

    private boolean owns(Wire.NodeDef node) {
        return outer == null || !outer.regions.containsAll(function.regions().enclosing(node));
    }

    /** Converts in topological order, so that a long chain of nodes needs no deep recursion. */
    private void translateUpTo(Edge edge) {
        List<Wire.NodeDef> needed = function.body()
                .ancestors(
                        List.of(edge),
                        node -> owns(node) && !node.getOp().equals("Const") && !results.containsKey(node.getName()));
        for (Wire.NodeDef node : needed) {
            if (regions.containsAll(function.regions().enclosing(node)) && !results.containsKey(node.getName())) {
                results.put(node.getName(), translate(node));
            }
        }
    }

    private List<Operand> translate(Wire.NodeDef node) {
        try {
            ops.emitter().scope(node.getName());
            List<Operand> outputs =
                    importer.isRefused(node) ? List.of(Operand.Refused.OUTPUT) : apply(new NodeContext(node, this));
            importer.count(outputs.size());
            return outputs;
        } catch (UnsupportedFeatureException refusal) {
            refusal.addTo(importer.unsupported(), node.getOp(), node.getName());
            importer.count(1);
            return List.of(Operand.Refused.OUTPUT);
        } catch (NodeException e) {
            throw e;
        } catch (ModelException e) {
            throw new NodeException(node, String.valueOf(e.getMessage()), e);
        } catch (IndexOutOfBoundsException | IllegalArgumentException | ArithmeticException e) {
            throw new NodeException(node, "its inputs and attributes do not fit together", e);
        }
    }

    private static List<Operand> apply(NodeContext c) {
        try {
            return Rules.ALL
                    .find(c.definition().getOp())
                    .orElseThrow(() -> new ModelException("nothing gives it a value"))
                    .apply(c);
        } catch (Operand.RefusedInputException e) {
            SupportCheck.ofRemainingInputs(c);
            return List.of(Operand.Refused.OUTPUT);
        }
    }
}
