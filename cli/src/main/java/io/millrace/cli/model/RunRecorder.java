package io.millrace.cli.model;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.internal.task.Leases;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.Task;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Records the input tensors that a task feeds to its models, for calibration and profiling. */
final class RunRecorder implements AutoCloseable {
    /** One run of a model, which the task may have rewritten. */
    record Run(Model model, Map<String, Tensor> inputs) {}

    private final Map<Engine, Model> models = new HashMap<>();
    private final Leases leases = new Leases((model, options) -> {
        Leases.Lease lease = Leases.EngineProvider.UNSHARED.lease(model, options);
        models.put(lease.engine(), model);
        return lease;
    });
    private final Task.Handler<?> handler;
    private final Limits limits;

    RunRecorder(Task<?> task, Model model, EngineOptions options, Limits limits) {
        this.limits = limits;
        try {
            handler = task.open(leases.context(model, location -> Model.read(location, limits), options, limits));
        } catch (RuntimeException e) {
            leases.close();
            throw e;
        }
    }

    /** The runs for a record in their order, or a {@link RecordException}. */
    List<Run> of(byte[] record) {
        List<Run> runs = new ArrayList<>();
        Step<?> step = handler.prepare(limits.check(record));
        while (step instanceof Step.Run<?> run) {
            run.inputs().forEach(inputs -> runs.add(new Run(requireNonNull(models.get(run.engine())), inputs)));
            step = run.next().apply(run.inputs().stream().map(run.engine()::run).toList());
        }
        return runs;
    }

    @Override
    public void close() {
        leases.close();
    }
}
