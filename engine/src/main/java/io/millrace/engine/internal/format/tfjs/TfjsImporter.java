package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.Limits;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.internal.graph.UnsupportedFeatures;
import io.millrace.engine.internal.pass.normalize.FuseConvolutions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Translates one TensorFlow graph with its functions. */
final class TfjsImporter {
    /** Functions are inlined and loops written more than once, so a small file could otherwise ask for endless work. */
    private static final int MAX_RESULTS_PER_NODE = 50;

    private static final int SPARE_RESULTS = 5000;

    private final Wire.GraphDef source;
    private final Weights weights;
    private final Limits limits;
    private final Map<String, GraphFunction> functions = new HashMap<>();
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
        GraphFunction main = GraphFunction.of(body, regions, List.of(), GraphSignature.outputs(signature, body, regions));
        survey(main);
        GraphBuilder builder = new GraphBuilder(Opsets.IMPORTED);
        body.nodes().forEach(node -> builder.reserve(node.getName()));
        ImportScope scope = new ImportScope(this, main, new TensorOps(new Emitter(builder, limits)));
        GraphSignature ports = new GraphSignature(signature, scope);
        ports.declareInputs(source.getNodeList());
        return FuseConvolutions.apply(ports.graph());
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

    /** Writes a function's nodes in place. */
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
        translation.run();
        depth--;
    }

    void count(int results) {
        resultsLeft -= Math.max(results, 1);
        if (resultsLeft < 0) {
            throw new ModelException(
                    "the graph unfolds past the limit of " + MAX_RESULTS_PER_NODE + " tensors for each of its nodes");
        }
    }

    /** Looks over all that the outputs need, so that one message names all that is unsupported. */
    private void survey(GraphFunction main) {
        UnsupportedFeatures unsupported = new UnsupportedFeatures();
        Set<String> called = new HashSet<>();
        Deque<Wire.NodeDef> waiting = new ArrayDeque<>(main.live());
        while (!waiting.isEmpty()) {
            Wire.NodeDef node = waiting.pop();
            Rules.ALL.check(node, unsupported);
            resultsLeft += MAX_RESULTS_PER_NODE;
            for (Wire.Attr attribute : node.getAttrMap().values()) {
                if (attribute.hasFunc() && called.add(attribute.getFunc().getName())) {
                    waiting.addAll(function(attribute.getFunc().getName()).live());
                }
            }
        }
        unsupported.throwIfAny();
    }
}
