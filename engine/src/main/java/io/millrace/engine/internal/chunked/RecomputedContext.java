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
 * Runs the whole graph on each chunk with its context, and keeps the frames that the context makes exact. A memory is
 * that context and the count of periods that have been given out. So it does not depend on the measured reach, whose
 * faintest frames may show on one processor and not on another.
 */
record RecomputedContext(ChunkSignature ports, Engine engine, ReceptiveField reach, int maxSteps, String obstacle)
        implements ChunkingStrategy.OneByOne {
    @Override
    public ChunkResult advance(ChunkInput feed, Deadline deadline) {
        int axis = ports.timeAxis();
        List<Tensor> kept = feed.memory().buffers();
        Tensor context = kept.isEmpty() ? feed.chunk() : Tensor.concat(axis, List.of(kept.get(0), feed.chunk()));
        long steps = feed.memory().steps() + feed.chunk().length(axis);
        long from = kept.isEmpty() ? 0 : kept.get(1).getLong(0);
        long to = Math.max(from, finished(steps));
        long start = (steps - context.length(axis)) / reach.period();
        Map<String, Tensor> outputs = new LinkedHashMap<>();
        if (feed.ends() ? steps > 0 : to > from) {
            int usable = context.length(axis) - (feed.ends() ? 0 : (int) (steps % reach.period()));
            deadline.run(engine, Map.of(ports.input().name(), context.slice(axis, 0, usable)))
                    .forEach((name, output) -> {
                        int frames = requireNonNull(reach.frames().get(name));
                        int outputAxis = ports.timeAxis(name);
                        int end = feed.ends() ? output.length(outputAxis) : (int) (to - start) * frames;
                        int begin = (int) (from - start) * frames;
                        if (begin > end || end > output.length(outputAxis)) {
                            throw new RecordException(
                                    FailureKind.INFERENCE,
                                    "the output '" + name + "' is shorter than its input implies");
                        }
                        outputs.put(name, output.slice(outputAxis, begin, end));
                    });
        }
        int dropped = (int) Math.max(0, to - contextPeriods() - start) * reach.period();
        Tensor rest = context.slice(axis, dropped, context.length(axis));
        return new ChunkResult(new ChunkState(steps, List.of(rest, Tensor.of(new long[] {to}, 1))), outputs);
    }

    /** The periods whose output no later input can change. */
    private long finished(long steps) {
        long periods = steps / reach.period();
        return periods < reach.shortest() ? 0 : Math.max(0, periods - reach.ahead());
    }

    private int contextPeriods() {
        return Math.max(reach.behind(), reach.shortest() - reach.ahead());
    }

    @Override
    public Streaming description() {
        long steps = (long) (contextPeriods() + reach.ahead()) * reach.period();
        return new Streaming(
                Streaming.Way.RECOMPUTE,
                (long) reach.ahead() * reach.frames().values().iterator().next(),
                steps * ports.stepBytes(),
                steps + " steps of context are computed again for each chunk, because " + obstacle);
    }

    @Override
    public String layout() {
        return "recompute " + reach.period();
    }
}
