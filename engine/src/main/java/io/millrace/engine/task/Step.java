package io.millrace.engine.task;

import io.millrace.engine.Engine;
import io.millrace.engine.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/**
 * What is to be done next for one record. A task describes its runs and does not make them, so that those of several
 * records can be batched, timed and stopped.
 */
public sealed interface Step<R> {
    /** The record has its answer. */
    record Done<R>(R answer) implements Step<R> {
        public Done {
            Objects.requireNonNull(answer, "a task's answer cannot be null; throw a RecordException for a bad record");
        }
    }

    /** The engine is to be run on each of the inputs, and {@code next} given the outputs in the same order. */
    record Run<R>(Engine engine, List<Map<String, Tensor>> inputs, Function<List<Map<String, Tensor>>, Step<R>> next)
            implements Step<R> {}

    /** One run, whose outputs give the answer. */
    static <R> Step<R> run(Engine engine, Map<String, Tensor> inputs, Function<Map<String, Tensor>, R> interpret) {
        return new Run<>(engine, List.of(inputs), outputs -> new Done<>(interpret.apply(outputs.get(0))));
    }

    /** This step, and then another that follows from its answer. */
    default <S> Step<S> then(Function<R, Step<S>> after) {
        if (this instanceof Run<R> run) {
            return new Run<>(run.engine(), run.inputs(), outputs -> run.next()
                    .apply(outputs)
                    .then(after));
        }
        return after.apply(((Done<R>) this).answer());
    }
}
