package io.millrace.engine.internal.stream;

import io.millrace.engine.Engine;
import io.millrace.engine.Streaming;
import io.millrace.engine.internal.pass.stream.Advance;
import io.millrace.engine.internal.pass.stream.Feed;
import io.millrace.engine.internal.pass.stream.StepGraph;
import java.util.List;

/** Runs the derived step, so that each frame is computed once and all streams share a run. */
record Stepping(StepGraph step, Engine engine, int maxSteps) implements Way {
    @Override
    public List<Advance> advanceAll(List<Feed> feeds, Deadline deadline) {
        return step.advance(feeds, inputs -> deadline.run(engine, inputs));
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
