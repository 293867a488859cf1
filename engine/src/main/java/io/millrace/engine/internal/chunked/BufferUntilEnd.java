package io.millrace.engine.internal.chunked;

import io.millrace.engine.Engine;
import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.Streaming;
import io.millrace.engine.internal.chunked.state.ChunkInput;
import io.millrace.engine.internal.chunked.state.ChunkResult;
import io.millrace.engine.internal.chunked.state.ChunkState;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The strategy of last resort: buffers the input until the utterance ends, and then runs the graph on all of it. */
record BufferUntilEnd(ChunkSignature signature, Engine engine, int limitSteps, String reason)
        implements ChunkingStrategy.Unbatched {
    @Override
    public ChunkResult advance(ChunkInput request, TimeBudget budget) {
        long steps = request.state().steps() + request.chunk().length(signature.timeAxis());
        if (steps > limitSteps) {
            throw new RecordException(
                    FailureKind.TOO_LARGE,
                    "the utterance has " + steps + " steps, and at most " + limitSteps + " are held until its end");
        }
        List<Tensor> held = appended(request.state().buffers(), request.chunk());
        return new ChunkResult(
                new ChunkState(steps, held),
                request.ends() && steps > 0
                        ? budget.run(
                                engine, Map.of(signature.input().name(), Tensor.concat(signature.timeAxis(), held)))
                        : Map.of());
    }

    /**
     * Keeps each buffer over twice as large as the next. So there are O(log n) buffers, and a step is copied O(log n)
     * times.
     */
    private List<Tensor> appended(List<Tensor> earlier, Tensor chunk) {
        List<Tensor> parts = new ArrayList<>(earlier);
        Tensor last = chunk;
        while (!parts.isEmpty() && parts.get(parts.size() - 1).count() <= 2 * last.count()) {
            last = Tensor.concat(signature.timeAxis(), List.of(parts.remove(parts.size() - 1), last));
        }
        parts.add(last);
        return parts;
    }

    @Override
    public Streaming description() {
        return new Streaming(
                Streaming.Way.HOLD,
                0,
                limitSteps * signature.stepBytes(),
                "an utterance of up to " + limitSteps + " steps is held until its end, because " + reason);
    }

    @Override
    public String layout() {
        return "hold";
    }
}
