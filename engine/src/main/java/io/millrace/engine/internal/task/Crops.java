package io.millrace.engine.internal.task;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Model;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a second task on regions of one picture, so that their inputs go through each of its engines together. */
public final class Crops {
    /** A crowd's crops are made this many bytes at a time, so that they do not fill the heap. */
    private static final long MAX_BATCH_BYTES = 16 << 20;

    private Crops() {}

    /** A context whose engines can take this many crops in one run. */
    public static TaskContext context(TaskContext outer, Model model, int batchSize) {
        return new ForwardingContext(outer) {
            @Override
            public Model model() {
                return model;
            }

            @Override
            public EngineOptions options() {
                return outer.options().withBatchSize(Math.max(outer.options().batchSize(), batchSize));
            }
        };
    }

    /** The answers for the regions, in their order. */
    public static <T, A> Step<List<A>> map(List<T> regions, Function<T, Step<A>> prepare) {
        return continued(regions.iterator(), prepare, new ArrayList<>());
    }

    private static <T, A> Step<List<A>> continued(Iterator<T> regions, Function<T, Step<A>> prepare, List<A> answers) {
        List<Step<A>> steps = new ArrayList<>();
        for (long sizeBytes = 0; regions.hasNext() && sizeBytes < MAX_BATCH_BYTES; ) {
            Step<A> step = prepare.apply(regions.next());
            steps.add(step);
            sizeBytes += inputs(step).stream()
                    .flatMap(input -> input.values().stream())
                    .mapToLong(Tensor::sizeBytes)
                    .sum();
        }
        return together(steps).then(more -> {
            answers.addAll(more);
            return regions.hasNext() ? continued(regions, prepare, answers) : new Step.Done<>(answers);
        });
    }

    /** Joins the steps that wait for the same engine into one run, until all are done. */
    private static <A> Step<List<A>> together(List<Step<A>> steps) {
        Engine engine = steps.stream()
                .flatMap(step -> Stream.ofNullable(engine(step)))
                .findFirst()
                .orElse(null);
        if (engine == null) {
            return new Step.Done<>(
                    steps.stream().map(step -> ((Step.Done<A>) step).answer()).toList());
        }
        List<Map<String, Tensor>> inputs = steps.stream()
                .filter(step -> engine(step) == engine)
                .flatMap(step -> inputs(step).stream())
                .toList();
        return new Step.Run<>(engine, inputs, outputs -> {
            int taken = 0;
            for (int i = 0; i < steps.size(); i++) {
                if (steps.get(i) instanceof Step.Run<A> run && run.engine() == engine) {
                    int count = run.inputs().size();
                    steps.set(i, run.next().apply(outputs.subList(taken, taken + count)));
                    taken += count;
                }
            }
            return together(steps);
        });
    }

    private static @Nullable Engine engine(Step<?> step) {
        return step instanceof Step.Run<?> run ? run.engine() : null;
    }

    private static List<Map<String, Tensor>> inputs(Step<?> step) {
        return step instanceof Step.Run<?> run ? run.inputs() : List.of();
    }
}
