package io.millrace.engine.internal.task;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.task.TaskContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;

/** The engines that one task instance has leased. Closing this releases them all. */
public final class Leases implements AutoCloseable {
    /** Where engines come from: a fresh load, or a registry that shares them. */
    public interface EngineProvider {
        /** Loads a new engine for each lease. */
        EngineProvider UNSHARED = (model, options) -> {
            Engine engine = model.load(options);
            return new Lease(engine, engine::close);
        };

        Lease lease(Model model, EngineOptions options);
    }

    /** An engine, and what to call once when done with it. */
    public record Lease(Engine engine, Runnable release) {}

    private final EngineProvider lender;
    private final Deque<Lease> held = new ArrayDeque<>();
    private long maxInnerBytes;

    public Leases(EngineProvider lender) {
        this.lender = lender;
    }

    /**
     * Sets what a record may make the engines' inner tensors grow to. They are outside the heap, so a slot that lowers
     * its context's limits to fit its heap gives the configured limit here.
     */
    public Leases withMaxInnerBytes(long bytes) {
        maxInnerBytes = bytes;
        return this;
    }

    /** The limit on inner tensors, which is the context's limit on tensors unless another was set. */
    public long maxInnerBytes(TaskContext context) {
        return Math.max(maxInnerBytes, context.limits().maxTensorBytes());
    }

    /** A context for a task. Each engine that the task loads through it is leased here. */
    public TaskContext context(Model main, Function<String, Model> others, EngineOptions defaults, Limits limits) {
        return new TaskContext() {
            @Override
            public Model model() {
                return main;
            }

            @Override
            public Model model(String location) {
                return others.apply(location);
            }

            @Override
            public Limits limits() {
                return limits;
            }

            @Override
            public EngineOptions options() {
                return defaults;
            }

            @Override
            public Engine load(Model model, EngineOptions options) {
                Lease lease = lender.lease(model, options);
                held.push(lease);
                return lease.engine();
            }
        };
    }

    public List<Engine> engines() {
        return held.stream().map(Lease::engine).toList();
    }

    @Override
    public void close() {
        while (!held.isEmpty()) {
            held.pop().release().run();
        }
    }
}
