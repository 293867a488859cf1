package io.millrace.engine.internal.chunked;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Engine;
import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.Streaming;
import io.millrace.engine.internal.chunked.state.ChunkInput;
import io.millrace.engine.internal.chunked.state.ChunkResult;
import io.millrace.engine.internal.chunked.state.ChunkState;
import io.millrace.engine.tensor.Tensor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The strategy for a graph with a bounded receptive field: runs it on each chunk with enough context around it, and
 * emits the frames that are final. The state is that context and the number of periods emitted so far. Its format does
 * not depend on the measured receptive field, which may differ slightly between processors.
 */
record RecomputedContext(ChunkSignature signature, Engine engine, ReceptiveField field, int maxSteps, String whyNoState)
        implements ChunkingStrategy.Unbatched {
    @Override
    public ChunkResult advance(ChunkInput request, TimeBudget budget) {
        int axis = signature.timeAxis();
        List<Tensor> kept = request.state().buffers();
        Tensor context = kept.isEmpty() ? request.chunk() : Tensor.concat(axis, List.of(kept.get(0), request.chunk()));
        long steps = request.state().steps() + request.chunk().length(axis);
        long from = kept.isEmpty() ? 0 : kept.get(1).getLong(0);
        long to = Math.max(from, finished(steps));
        long start = (steps - context.length(axis)) / field.period();
        Map<String, Tensor> outputs = new LinkedHashMap<>();
        if (request.ends() ? steps > 0 : to > from) {
            int usable = context.length(axis) - (request.ends() ? 0 : (int) (steps % field.period()));
            budget.run(engine, Map.of(signature.input().name(), context.slice(axis, 0, usable)))
                    .forEach((name, output) -> {
                        int frames = requireNonNull(field.frames().get(name));
                        int outputAxis = signature.timeAxis(name);
                        int end = request.ends() ? output.length(outputAxis) : (int) (to - start) * frames;
                        int begin = (int) (from - start) * frames;
                        if (begin > end || end > output.length(outputAxis)) {
                            throw new RecordException(
                                    FailureKind.INFERENCE,
                                    "the output '" + name + "' is shorter than its input implies");
                        }
                        outputs.put(name, output.slice(outputAxis, begin, end));
                    });
        }
        int dropped = (int) Math.max(0, to - contextPeriods() - start) * field.period();
        Tensor rest = context.slice(axis, dropped, context.length(axis));
        return new ChunkResult(new ChunkState(steps, List.of(rest, Tensor.of(new long[] {to}, 1))), outputs);
    }

    /** The periods whose output no later input can change. */
    private long finished(long steps) {
        long periods = steps / field.period();
        return periods < field.minPeriods() ? 0 : Math.max(0, periods - field.lookAhead());
    }

    private int contextPeriods() {
        return Math.max(field.lookBack(), field.minPeriods() - field.lookAhead());
    }

    @Override
    public Streaming description() {
        long steps = (long) (contextPeriods() + field.lookAhead()) * field.period();
        return new Streaming(
                Streaming.Way.RECOMPUTE,
                (long) field.lookAhead() * field.frames().values().iterator().next(),
                steps * signature.stepBytes(),
                steps + " steps of context are computed again for each chunk, because " + whyNoState);
    }

    @Override
    public String layout() {
        return "recompute " + field.period();
    }
}
