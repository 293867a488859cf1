package io.millrace.engine;

import io.millrace.engine.internal.analysis.ActivationEstimator;
import io.millrace.engine.internal.analysis.RowWise;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.pass.Optimizer;
import io.millrace.engine.internal.pass.shape.DynamicBatch;
import io.millrace.engine.internal.runtime.Session;
import io.millrace.engine.internal.support.PassFailure;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A model that is loaded and warm. Threads may share it. Close it to free its native memory. */
public final class Engine implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

    private final Signature signature;
    private final List<TensorSpec> outputs;
    private final Session session;
    private final WarmUp warmUp;
    private final Batches batches;
    private final ActivationEstimator activations;

    /** What the warm-up takes, which is never a record's doing. It is -1 until a record is near the limit. */
    private volatile long warmUpBytes = -1;

    Engine(Model model, EngineOptions options) {
        signature = new Signature(model.inputs());
        outputs = model.outputs();
        activations = new ActivationEstimator(model.graph());
        Optional<Session> dynamic =
                options.batchSize() > 1 ? openWithDynamicBatch(model.graph(), options) : Optional.empty();
        session = dynamic.orElseGet(() -> open(model.graph(), options));
        try {
            warmUp = WarmUp.find(session, model.inputs());
            boolean batching = dynamic.isPresent()
                    && (RowWise.holdsFor(model.graph()) || Batches.matchSingleRuns(session, warmUp.shapes()));
            batches = new Batches(session, activations, batching ? options.batchSize() : 1);
            if (!batching && options.batchSize() > 1) {
                LOG.info("{}: its batch axis cannot be made dynamic, so it runs one input at a time", model.name());
            }
        } catch (RuntimeException | Error e) {
            session.close();
            throw e;
        }
    }

    public List<TensorSpec> inputs() {
        return signature.inputs();
    }

    public List<TensorSpec> outputs() {
        return outputs;
    }

    /**
     * Runs the model once, with no time limit. An input may be of another width than the model's, such as {@code float64} for
     * {@code float32}, and a lone input may have any name.
     *
     * @return every output, by name, in the model's order
     * @throws RecordException if the inputs do not fit the model, or the run fails
     */
    public Map<String, Tensor> run(Map<String, Tensor> inputs) {
        return session.run(signature.fit(inputs));
    }

    /** Runs the model once, and stops it with a {@link FailureKind#TIMEOUT} if it takes longer than given. */
    public Map<String, Tensor> run(Map<String, Tensor> inputs, Duration timeout) {
        return session.run(signature.fit(inputs), timeout);
    }

    /** Gives what {@link #run} gives for each of the inputs, in fewer runs where the engine batches. */
    public List<Map<String, Tensor>> runAll(List<Map<String, Tensor>> inputs, Duration timeout) {
        return runAll(inputs, timeout, Long.MAX_VALUE);
    }

    /**
     * The same, with batches so small that their inner tensors stay within a size.
     *
     * @hidden
     */
    @Internal
    public List<Map<String, Tensor>> runAll(List<Map<String, Tensor>> inputs, Duration timeout, long maxInnerBytes) {
        return batches.run(inputs.stream().map(signature::fit).toList(), timeout, maxInnerBytes);
    }

    /**
     * Refuses inputs that would make the graph's inner tensors grow past a size. Inputs of the model's fixed size
     * pass, as do those that need no more than its warm-up, and those that {@link #run} refuses for their shapes.
     *
     * @throws RecordException of the kind {@link FailureKind#TOO_LARGE}
     * @hidden
     */
    @Internal
    public void checkInnerTensors(Map<String, Tensor> inputs, long maxBytes) {
        if (activations.isFixed()) {
            return;
        }
        long allowedBytes = Math.max(maxBytes, warmUpBytes);
        long neededBytes = signature
                .matchShapes(inputs)
                .map(named -> activations.estimateBytes(named, allowedBytes))
                .orElse(0L);
        if (neededBytes > allowedBytes && neededBytes > warmUpBytes()) {
            throw new RecordException(
                    FailureKind.TOO_LARGE,
                    "for " + inputs.values() + " the model's inner tensors would have " + neededBytes
                            + " bytes; the limit (limits.tensor-size) is " + maxBytes);
        }
    }

    /** The most inputs that go through the graph in one run: 1 where its batch axis cannot be dynamic. */
    public int batchSize() {
        return batches.size();
    }

    /**
     * Runs the warm-up again.
     *
     * @throws ModelException if it fails, which no record can be blamed for
     * @hidden
     */
    @Internal
    public void checkHealth(Duration timeout) {
        warmUp.repeat(session, timeout);
    }

    /** Stops the runs that are under way, and frees the native memory. */
    @Override
    public void close() {
        session.close();
    }

    private long warmUpBytes() {
        if (warmUpBytes < 0) {
            warmUpBytes = warmUp.inputs()
                    .map(inputs -> activations.estimateBytes(inputs, 0))
                    .orElse(0L);
        }
        return warmUpBytes;
    }

    private static Session open(Graph graph, EngineOptions options) {
        try {
            return Optimizer.optimize(graph, options).open(options, Optional.empty());
        } catch (RuntimeException e) {
            if (e instanceof CancellationException || !Optimizer.isEnabled(options)) {
                throw e;
            }
            Session untouched = open(graph, options.withOptimize(EngineOptions.Optimize.NONE));
            PassFailure.report("a graph rewrite", e);
            return untouched;
        }
    }

    private static Optional<Session> openWithDynamicBatch(Graph graph, EngineOptions options) {
        try {
            return DynamicBatch.apply(graph).map(dynamic -> open(dynamic, options));
        } catch (ModelException e) {
            PassFailure.report("the dynamic-batch pass", e);
            return Optional.empty();
        }
    }
}
