package io.millrace.engine.internal.task;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.task.TaskContext;

/** A context that is another one, but for what a subclass overrides. */
abstract class ForwardingContext implements TaskContext {
    private final TaskContext outer;

    ForwardingContext(TaskContext outer) {
        this.outer = outer;
    }

    @Override
    public Model model() {
        return outer.model();
    }

    @Override
    public Model model(String location) {
        return outer.model(location);
    }

    @Override
    public Limits limits() {
        return outer.limits();
    }

    @Override
    public EngineOptions options() {
        return outer.options();
    }

    @Override
    public Engine load(Model model, EngineOptions options) {
        return outer.load(model, options);
    }
}
