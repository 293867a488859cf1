package io.millrace.engine.internal.pass;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.onnx.OnnxWriter;
import io.millrace.engine.internal.pass.integer.IntegerKernels;
import io.millrace.engine.internal.pass.integer.LowerConvInteger;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.internal.pass.normalize.FoldBatchNorm;
import io.millrace.engine.internal.pass.normalize.FoldConstants;
import io.millrace.engine.internal.pass.normalize.FuseConvolutions;
import io.millrace.engine.internal.pass.quantise.Quantise;
import io.millrace.engine.internal.pass.speed.DecomposeSoftmax;
import io.millrace.engine.internal.pass.speed.FuseResidual;
import io.millrace.engine.internal.pass.speed.KeepBlocked;
import io.millrace.engine.internal.pass.speed.SplitConcatConv;
import io.millrace.engine.internal.pass.speed.SplitFilters;
import io.millrace.engine.internal.pass.speed.Winograd;
import io.millrace.engine.internal.runtime.Processor;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** The order of the passes, with one method for each stage of a model's life. */
public final class Optimizer {
    /** Opsets before 7 do not broadcast as NumPy does. */
    private static final int MIN_OPSET = 7;

    private Optimizer() {}

    /** At import: gives a converted graph the form that an ONNX exporter would have written. */
    public static Graph normalize(Graph graph) {
        return normalizeFolded(FoldConstants.apply(graph));
    }

    /** The rest of {@link #normalize}, for an importer that folds constants as it goes. */
    public static Graph normalizeFolded(Graph graph) {
        return FuseConvolutions.apply(graph);
    }

    /**
     * At {@code compile --int8}: quantises a model. The new model's id follows from the original's and from the
     * calibration ranges.
     *
     * @param samples hands over at least one calibration input, one at a time, so that they need not all be in memory
     */
    public static Model quantise(Model model, Consumer<Consumer<Map<String, Tensor>>> samples) {
        try {
            Graph graph = Quantise.apply(FoldBatchNorm.apply(new GraphIndex(model.graph())), samples);
            byte[] withRanges = new OnnxWriter(graph, Map.of()).encodedGraph();
            return model.derived("int8 " + HexFormat.of().formatHex(withRanges), graph);
        } catch (ModelException e) {
            throw model.refusal(String.valueOf(e.getMessage()));
        }
    }

    /**
     * At load: applies the exact rewrites that make a graph faster on a CPU, if the options ask for them. They depend on
     * shapes and the kind of processor, never on a timing, so every slot of a machine runs the same graph.
     */
    public static OptimizedGraph optimize(Graph graph, EngineOptions options) {
        return optimize(graph, options, Processor.current());
    }

    public static OptimizedGraph optimize(Graph graph, EngineOptions options, Processor processor) {
        Map<String, Iterable<Tensor>> deferred = new HashMap<>();
        Map<String, UnaryOperator<GraphIndex>> passes = new LinkedHashMap<>();
        if (isEnabled(options) && graph.opset() >= MIN_OPSET) {
            passes.put("integer-kernels", index -> IntegerKernels.apply(LowerConvInteger.apply(index)));
            passes.put("split-filters", SplitFilters::apply);
            passes.put("mix-before-joining", SplitConcatConv::apply);
            passes.put("short-softmax", DecomposeSoftmax::apply);
            passes.put("winograd", index -> Winograd.apply(index, deferred, processor));
            if (processor != Processor.OTHER) {
                passes.put("fuse-residual", FuseResidual::apply);
                passes.put("keep-blocked", KeepBlocked::apply);
            }
        }
        GraphIndex index = new GraphIndex(graph);
        List<String> rewrites = new ArrayList<>();
        for (Map.Entry<String, UnaryOperator<GraphIndex>> pass : passes.entrySet()) {
            GraphIndex before = index;
            index = pass.getValue().apply(before);
            if (!index.equals(before)) {
                rewrites.add(pass.getKey());
            }
        }
        return new OptimizedGraph(index.graph(), deferred, rewrites);
    }

    /** Whether these options ask for the speed passes, which suit only a CPU. */
    public static boolean isEnabled(EngineOptions options) {
        return options.optimize() == EngineOptions.Optimize.EXACT && options.device() == EngineOptions.Device.CPU;
    }
}
