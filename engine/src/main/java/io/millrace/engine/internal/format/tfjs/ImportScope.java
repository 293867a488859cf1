package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.UnsupportedFeatureException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One translation of a routine, or of a loop or branch inside it. Each node is translated when it is first needed. */
final class ImportScope {
    /** A node's complaint, once the node's name is in it. */
    private static final class Located extends ModelException {
        private static final long serialVersionUID = 1L;

        Located(Wire.NodeDef node, String message, Throwable cause) {
            super(node.getOp() + " node '" + node.getName() + "': " + message, cause);
        }
    }

    private final TfjsImporter importer;
    private final GraphFunction routine;
    private final TensorOps ops;
    private final @Nullable ImportScope outer;
    private final Set<Regions.Region> regions = new HashSet<>();
    private final Map<String, List<Operand>> results = new HashMap<>();

    ImportScope(TfjsImporter importer, GraphFunction routine, TensorOps ops) {
        this(importer, routine, ops, null);
    }

    private ImportScope(TfjsImporter importer, GraphFunction routine, TensorOps ops, @Nullable ImportScope outer) {
        this.importer = importer;
        this.routine = routine;
        this.ops = ops;
        this.outer = outer;
    }

    /** The scope of a loop or a branch in this one. It leaves the nodes that are not in the region to this one. */
    ImportScope inside(Regions.Region region, TensorOps innerOps) {
        ImportScope inner = new ImportScope(importer, routine, innerOps, this);
        inner.regions.addAll(regions);
        inner.regions.add(region);
        return inner;
    }

    TfjsImporter importer() {
        return importer;
    }

    GraphFunction routine() {
        return routine;
    }

    TensorOps ops() {
        return ops;
    }

    /** What the nodes gave that were translated in this scope. */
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
        Wire.NodeDef node = routine.body().node(edge.node());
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
        if (!outputs.contains(Operand.REFUSED)) {
            importer.unsupported().add(node.getOp() + " with its output " + edge.index() + " in use", node.getName());
        }
        return Operand.REFUSED;
    }

    private Operand constant(Wire.NodeDef node) {
        try {
            return importer.isRefused(node)
                    ? Operand.REFUSED
                    : Value.of(importer.weights().get(node.getName()));
        } catch (UnsupportedFeatureException refusal) {
            refusal.addTo(importer.unsupported(), node.getOp(), node.getName());
            return Operand.REFUSED;
        }
    }

    private boolean owns(Wire.NodeDef node) {
        return outer == null || !outer.regions.containsAll(routine.regions().around(node));
    }

    /** Goes in the graph's order, so that a long chain of nodes needs no deep recursion. */
    private void translateUpTo(Edge edge) {
        List<Wire.NodeDef> needed = routine.body()
                .ancestors(
                        List.of(edge),
                        node -> owns(node) && !node.getOp().equals("Const") && !results.containsKey(node.getName()));
        for (Wire.NodeDef node : needed) {
            if (regions.containsAll(routine.regions().around(node)) && !results.containsKey(node.getName())) {
                results.put(node.getName(), translate(node));
            }
        }
    }

    private List<Operand> translate(Wire.NodeDef node) {
        try {
            ops.emitter().scope(node.getName());
            List<Operand> outputs =
                    importer.isRefused(node) ? List.of(Operand.REFUSED) : apply(new NodeContext(node, this));
            importer.count(outputs.size());
            return outputs;
        } catch (UnsupportedFeatureException refusal) {
            refusal.addTo(importer.unsupported(), node.getOp(), node.getName());
            importer.count(1);
            return List.of(Operand.REFUSED);
        } catch (Located e) {
            throw e;
        } catch (ModelException e) {
            throw new Located(node, String.valueOf(e.getMessage()), e);
        } catch (IndexOutOfBoundsException | IllegalArgumentException | ArithmeticException e) {
            throw new Located(node, "its inputs and attributes do not fit together", e);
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
            return List.of(Operand.REFUSED);
        }
    }
}
