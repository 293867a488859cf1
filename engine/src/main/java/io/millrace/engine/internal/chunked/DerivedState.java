package io.millrace.engine.internal.chunked;

import io.millrace.engine.Engine;
import io.millrace.engine.Streaming;
import io.millrace.engine.internal.chunked.derive.StepGraph;
import io.millrace.engine.internal.chunked.state.ChunkInput;
import io.millrace.engine.internal.chunked.state.ChunkResult;
import java.util.List;

/**
 * The fastest strategy: runs a derived {@link StepGraph}, so that each frame is computed once and streams share a
 * batch.
 */
record DerivedState(StepGraph step, Engine engine, int maxSteps) implements ChunkingStrategy {
    @Override
    public List<ChunkResult> advanceAll(List<ChunkInput> requests, TimeBudget budget) {
        return step.advance(requests, inputs -> budget.run(engine, inputs));
    }

    @Override
    public Streaming description() {
        return new Streaming(
                Streaming.Way.STATE,
                step.delayFrames(),
                step.stateBytes(),
                "each layer keeps the frames that it still needs");
    }

    @Override
    public String layout() {
        return "state " + step.layout();
    }
}
