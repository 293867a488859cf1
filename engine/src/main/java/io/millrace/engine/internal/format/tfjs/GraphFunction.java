package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import java.util.List;
import java.util.stream.Stream;

/**
 * The main graph or a function.
 *
 * @param live the nodes that the results need
 */
record GraphFunction(
        NodeGraph body, Regions regions, List<String> parameters, List<Edge> results, List<Wire.NodeDef> live) {
    /** The operator of the nodes that stand for a function's parameters. */
    static final String PARAMETER = "_Arg";

    static GraphFunction of(NodeGraph body, Regions regions, List<String> parameters, List<Edge> results) {
        return new GraphFunction(body, regions, parameters, results, body.ancestors(results, node -> true));
    }

    static GraphFunction of(Wire.FunctionDef function, int maxNesting) {
        List<String> parameters = function.getSignature().getInputArgList().stream()
                .map(Wire.FunctionDef.Argument::getName)
                .toList();
        Stream<Wire.NodeDef> standIns = parameters.stream()
                .map(name ->
                        Wire.NodeDef.newBuilder().setName(name).setOp(PARAMETER).build());
        NodeGraph body = new NodeGraph(
                Stream.concat(standIns, function.getNodeDefList().stream()).toList());
        List<Edge> results = function.getSignature().getOutputArgList().stream()
                .map(result -> body.edge(function.getRetOrDefault(result.getName(), result.getName())))
                .toList();
        return of(body, new Regions(body, maxNesting), parameters, results);
    }

    /** Whether a loop body returns this parameter unchanged. */
    boolean isLoopInvariant(int index) {
        if (results.size() != parameters.size() || index >= results.size()) {
            throw new ModelException("the loop's body does not give one result for each variable");
        }
        return body.origin(results.get(index)).node().equals(parameters.get(index));
    }
}
