package io.millrace.engine.internal.analysis;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.OptimizedGraph;
import io.millrace.engine.internal.pass.Optimizer;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a model takes to run on one input. A dynamic batch axis counts as one.
 *
 * @param flops two for each multiplication in the convolutions and matrix products of the untouched graph
 * @param complete false where dynamic axes or control flow hide some shapes, so that the figures are lower bounds
 * @param rewrites the speed rewrites that apply
 * @param weightBytes the weights as the runtime holds them, after the rewrites
 * @param activationBytes the most that the activations take at one time
 */
public record Cost(long flops, boolean complete, List<String> rewrites, long weightBytes, long activationBytes) {
    private static final long SESSION_BYTES = 4 << 20;
    private static final Set<String> CONVOLUTIONS = Set.of("Conv", "ConvInteger", "ConvTranspose", "QLinearConv");
    private static final Set<String> PRODUCTS = Set.of("MatMul", "MatMulInteger", "QLinearMatMul", "Gemm");

    public static Cost of(Graph graph, EngineOptions options) {
        GraphIndex plain = new GraphIndex(graph.withInputs(
                graph.inputs().stream().map(Cost::withBatchOfOne).toList()));
        long[] products =
                graph.nodes().stream().mapToLong(node -> products(node, plain)).toArray();
        boolean complete =
                graph.andSubgraphs().count() == 1 && Arrays.stream(products).allMatch(count -> count >= 0);
        OptimizedGraph optimized = Optimizer.optimize(plain.graph(), options);
        GraphIndex loaded = optimized.rewrites().isEmpty() ? plain : new GraphIndex(optimized.graph());

        ActivationMemory activations = new ActivationMemory(
                loaded.graph(),
                graph.inputs().stream().map(TensorSpec::name).collect(Collectors.toSet()),
                loaded::spec);
        List<Node> running = activations.running();
        long weightBytes = running.stream()
                        .flatMap(node -> node.reads().stream())
                        .filter(value -> !activations.isActivation(value))
                        .distinct()
                        .mapToLong(value -> ActivationMemory.sizeBytes(loaded.spec(value)))
                        .sum()
                + running.stream()
                        .flatMap(node -> node.subgraphs().stream())
                        .mapToLong(Graph::weightBytes)
                        .sum();
        return new Cost(
                2 * Arrays.stream(products).filter(count -> count > 0).sum(),
                complete,
                optimized.rewrites(),
                weightBytes,
                activations.peakBytes());
    }

    /**
     * An estimate of the memory outside the heap that one loaded engine holds. Repacking weights leaves gaps, and the
     * runtime keeps values in two layouts, in an arena that grows by doubling.
     */
    public long nativeBytes() {
        return SESSION_BYTES + weightBytes + weightBytes / 7 + 3 * activationBytes;
    }

    private static TensorSpec withBatchOfOne(TensorSpec input) {
        long[] shape = input.shape();
        if (shape.length < 2 || shape[0] >= 0) {
            return input;
        }
        shape[0] = 1;
        return TensorSpec.of(input.name(), input.type(), shape);
    }

    /** Negative where a shape is not known. */
    private static long products(Node node, GraphIndex index) {
        String op = node.op().substring(node.op().indexOf(':') + 1);
        if (!CONVOLUTIONS.contains(op) && !PRODUCTS.contains(op)) {
            return 0;
        }
        TensorSpec input = index.spec(node.input(0));
        TensorSpec weights = index.spec(node.input(op.startsWith("QLinear") ? 3 : 1));
        TensorSpec output = index.spec(node.output());
        if (!input.isFixed() || !weights.isFixed() || !output.isFixed()) {
            return -1;
        }
        if (PRODUCTS.contains(op)) {
            return count(output) * input.shape()[node.integer("transA", 0) == 0 ? input.rank() - 1 : 0];
        }
        return count(op.equals("ConvTranspose") ? input : output) * (count(weights) / Math.max(1, weights.shape()[0]));
    }

    private static long count(TensorSpec spec) {
        return DataType.UINT8.sizeBytes(spec.shape());
    }
}
