package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.Limits;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.internal.graph.UnsupportedFeatures;
import io.millrace.engine.internal.pass.Optimizer;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Converts one TensorFlow graph, with the functions that it calls. */
final class TfjsImporter {
    /**
     * Functions are inlined and loop bodies converted repeatedly, so without a limit a small file could take
     * exponential time.
     */
    private static final int MAX_RESULTS_PER_NODE = 50;

    private static final int SPARE_RESULTS = 5000;

    private final Wire.GraphDef source;
    private final Weights weights;
    private final Limits limits;
    private final Map<String, GraphFunction> functions = new HashMap<>();
    private final UnsupportedFeatures unsupported = new UnsupportedFeatures();
    private final Set<Wire.NodeDef> refused = Collections.newSetFromMap(new IdentityHashMap<>());
    private long resultsLeft = SPARE_RESULTS;
    private int depth;

    TfjsImporter(Wire.GraphDef source, Weights weights, Limits limits) {
        this.source = source;
        this.weights = weights;
        this.limits = limits;
    }

    Graph graph(Wire.Signature signature) {
        NodeGraph body = new NodeGraph(source.getNodeList());
        Regions regions = new Regions(body, limits.maxNesting());
        GraphFunction main =
                GraphFunction.of(body, regions, List.of(), GraphSignature.outputs(signature, body, regions));
        checkDefinitions(main);
        try {
            Graph graph = translate(main, signature);
            unsupported.throwIfAny();
            return Optimizer.normalizeFolded(graph);
        } catch (ModelException e) {
            // Other errors may only follow from what is unsupported, so that comes first.
            unsupported.throwIfAny();
            throw e;
        }
    }

    private Graph translate(GraphFunction main, Wire.Signature signature) {
        GraphBuilder builder = new GraphBuilder(Opsets.IMPORTED);
        main.body().nodes().forEach(node -> builder.reserve(node.getName()));
        ImportScope scope = new ImportScope(this, main, new TensorOps(new Emitter(builder, limits)));
        GraphSignature io = new GraphSignature(signature, scope);
        io.declareInputs(source.getNodeList());
        return io.graph();
    }

    UnsupportedFeatures unsupported() {
        return unsupported;
    }

    /** Whether the node's operator or one of its attributes is unsupported. */
    boolean isRefused(Wire.NodeDef node) {
        return refused.contains(node);
    }

    Weights weights() {
        return weights;
    }

    GraphFunction function(String name) {
        return functions.computeIfAbsent(name, key -> source.getLibrary().getFunctionList().stream()
                .filter(function -> function.getSignature().getName().equals(name))
                .findFirst()
                .map(function -> GraphFunction.of(function, limits.maxNesting()))
                .orElseThrow(
                        () -> new ModelException("the graph calls a function '" + name + "' that it does not have")));
    }

    /** Inlines a call of a function. */
    List<Operand> call(TensorOps g, String name, List<Operand> arguments) {
        GraphFunction function = function(name);
        if (arguments.size() != function.parameters().size()) {
            throw new ModelException(
                    "the function '" + name + "' takes " + function.parameters().size() + " arguments");
        }
        ImportScope scope = new ImportScope(this, function, g);
        for (int i = 0; i < arguments.size(); i++) {
            scope.bind(function.parameters().get(i), arguments.get(i));
        }
        return scope.get(function.results());
    }

    void nested(Runnable translation) {
        if (++depth > limits.maxNesting()) {
            throw new ModelException(
                    "functions, loops and branches nest deeper than the limit of " + limits.maxNesting());
        }
        try {
            translation.run();
        } finally {
            depth--;
        }
    }

    void count(int results) {
        resultsLeft -= Math.max(results, 1);
        if (resultsLeft < 0) {
            throw new ModelException(
                    "the graph unfolds past the limit of " + MAX_RESULTS_PER_NODE + " tensors for each of its nodes");
        }
    }

    /** Checks every node that the outputs need, in called functions too, and sets the limit on the work. */
    private void checkDefinitions(GraphFunction main) {
        Set<String> called = new HashSet<>();
        Deque<Wire.NodeDef> waiting = new ArrayDeque<>(main.live());
        while (!waiting.isEmpty()) {
            Wire.NodeDef node = waiting.pop();
            for (String feature : SupportCheck.ofDefinition(node)) {
                unsupported.add(feature, node.getName());
                refused.add(node);
            }
            resultsLeft += MAX_RESULTS_PER_NODE;
            for (Wire.Attr attribute : node.getAttrMap().values()) {
                if (attribute.hasFunc() && called.add(attribute.getFunc().getName())) {
                    waiting.addAll(function(attribute.getFunc().getName()).live());
                }
            }
        }
    }
}
