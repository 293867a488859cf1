package io.millrace.engine;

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

    Engine(Model model, EngineOptions options) {
        signature = new Signature(model.inputs());
        outputs = model.outputs();
        Optional<Session> freed = options.batchSize() > 1 ? openFreed(model.graph(), options) : Optional.empty();
        session = freed.orElseGet(() -> open(model.graph(), options));
        try {
            warmUp = WarmUp.find(session, model.inputs());
            boolean batching = freed.isPresent() && Batches.areFaithful(session, warmUp.shapes());
            batches = new Batches(session, batching ? options.batchSize() : 1);
            if (!batching && options.batchSize() > 1) {
                LOG.info("{}: its batch axis cannot be freed, so it runs one input at a time", model.name());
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
        return batches.run(inputs.stream().map(signature::fit).toList(), timeout);
    }

    /** The most inputs that go through the graph in one run: 1 where its batch axis cannot be freed. */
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

    private static Session open(Graph graph, EngineOptions options) {
        return Optimizer.optimize(graph, options).open(options, Optional.empty());
    }

    private static Optional<Session> openFreed(Graph graph, EngineOptions options) {
        try {
            return DynamicBatch.apply(graph).map(freed -> open(freed, options));
        } catch (ModelException e) {
            PassFailure.report("the dynamic-batch pass", e);
            return Optional.empty();
        }
    }
}
