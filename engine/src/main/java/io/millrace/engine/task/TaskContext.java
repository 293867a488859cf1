package io.millrace.engine.task;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;

/**
 * What a task is given when it opens. It should keep the engines, and let go of the models. Only Millrace implements
 * this, and a later release may add methods.
 */
public interface TaskContext {
    Model model();

    /** One of the task's {@link Task#otherModels}. */
    Model model(String location);

    Limits limits();

    EngineOptions options();

    /** Loads a model, or shares the engine if it is loaded already. The task must not close it. */
    default Engine load(Model model) {
        return load(model, options());
    }

    Engine load(Model model, EngineOptions options);
}
