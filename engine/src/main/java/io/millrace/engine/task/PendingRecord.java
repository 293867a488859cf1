package io.millrace.engine.task;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Engine;
import io.millrace.engine.Failure;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.support.RecordDeadline;
import io.millrace.engine.tensor.Tensor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The state of one record between a task's steps: the run that it waits for, or its answer or failure. */
final class PendingRecord<R> {
    private final Duration timeout;
    private final long prepareNanos;
    private Step.@Nullable Run<R> pending;
    private @Nullable R answer;
    private @Nullable Failure failure;
    private long inferenceNanos;
    private long ownNanos;

    PendingRecord(Supplier<Step<R>> prepare, Duration timeout) {
        this.timeout = timeout;
        advance(prepare);
        prepareNanos = ownNanos;
    }

    /** The engine that the record waits for, or null if it is finished. */
    @Nullable
    Engine engine() {
        return pending == null ? null : pending.engine();
    }

    List<Map<String, Tensor>> inputs() {
        return requireNonNull(pending).inputs();
    }

    void resume(List<Map<String, Tensor>> outputs, long runNanos) {
        Step.Run<R> done = requireNonNull(pending);
        inferenceNanos += runNanos;
        advance(() -> done.next().apply(outputs));
    }

    void fail(RecordException error, long runNanos) {
        inferenceNanos += runNanos;
        pending = null;
        failure = error.failure();
    }

    long totalNanos() {
        return ownNanos + inferenceNanos;
    }

    Outcome<R> outcome() {
        return new Outcome<>(answer, failure, prepareNanos, inferenceNanos, totalNanos());
    }

    private void advance(Supplier<Step<R>> next) {
        long startNanos = System.nanoTime();
        try {
            Step<R> step = RecordDeadline.within(timeout.minusNanos(totalNanos()), next);
            pending = step instanceof Step.Run<R> run ? run : null;
            answer = step instanceof Step.Done<R> done ? done.answer() : null;
        } catch (RecordException e) {
            fail(e, 0);
        }
        ownNanos += System.nanoTime() - startNanos;
    }
}
