package io.millrace.engine.internal.pass;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.runtime.Session;
import io.millrace.engine.tensor.Tensor;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A graph after the speed passes, ready to be loaded.
 *
 * @param deferred the contents of the graph's added inputs, which are weights too large to keep on the heap
 * @param rewrites the names of the passes that changed something
 */
public record OptimizedGraph(Graph graph, Map<String, Iterable<Tensor>> deferred, List<String> rewrites) {
    /** Loads the graph, as {@link Session#open} does. */
    public Session open(EngineOptions options, Optional<Path> trace) {
        return Session.open(graph, deferred, options, trace);
    }
}
