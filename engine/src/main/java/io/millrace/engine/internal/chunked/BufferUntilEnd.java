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

/** Keeps the input until the utterance ends, and then runs the graph on all of it. */
record BufferUntilEnd(ChunkSignature ports, Engine engine, int limitSteps, String reason)
        implements ChunkingStrategy.OneByOne {
    @Override
    public ChunkResult advance(ChunkInput feed, Deadline deadline) {
        long steps = feed.memory().steps() + feed.chunk().length(ports.timeAxis());
        if (steps > limitSteps) {
            throw new RecordException(
                    FailureKind.TOO_LARGE,
                    "the utterance has " + steps + " steps, and at most " + limitSteps + " are held until its end");
        }
        List<Tensor> held = appended(feed.memory().buffers(), feed.chunk());
        return new ChunkResult(
                new ChunkState(steps, held),
                feed.ends() && steps > 0
                        ? deadline.run(engine, Map.of(ports.input().name(), Tensor.concat(ports.timeAxis(), held)))
                        : Map.of());
    }

    /** Each part stays over twice as large as the next, so that there are few and a step is seldom copied. */
    private List<Tensor> appended(List<Tensor> earlier, Tensor chunk) {
        List<Tensor> parts = new ArrayList<>(earlier);
        Tensor last = chunk;
        while (!parts.isEmpty() && parts.get(parts.size() - 1).count() <= 2 * last.count()) {
            last = Tensor.concat(ports.timeAxis(), List.of(parts.remove(parts.size() - 1), last));
        }
        parts.add(last);
        return parts;
    }

    @Override
    public Streaming description() {
        return new Streaming(
                Streaming.Way.HOLD,
                0,
                limitSteps * ports.stepBytes(),
                "an utterance of up to " + limitSteps + " steps is held until its end, because " + reason);
    }

    @Override
    public String layout() {
        return "hold";
    }
}
