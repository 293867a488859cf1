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

/** Runs a model that takes its own state as inputs, on each chunk as it is. */
record ExplicitState(TensorRoles wiring, Engine engine, long limitBytes) implements ChunkingStrategy.OneByOne {
    @Override
    public ChunkResult advance(ChunkInput feed, Deadline deadline) {
        if (feed.chunk().count() == 0) {
            return new ChunkResult(feed.memory(), Map.of());
        }
        Map<String, Tensor> outputs = new LinkedHashMap<>(
                deadline.run(engine, wiring.inputs(feed.chunk(), feed.memory().buffers())));
        List<Tensor> state = wiring.state().values().stream()
                .map(name -> requireNonNull(outputs.get(name)))
                .toList();
        long sizeBytes = sizeBytes(state);
        if (sizeBytes > limitBytes && !feed.ends()) {
            throw new RecordException(
                    FailureKind.TOO_LARGE,
                    "the model's state has grown to " + sizeBytes + " bytes, and the limit is " + limitBytes
                            + "; send shorter utterances");
        }
        outputs.keySet().removeAll(wiring.state().values());
        return new ChunkResult(new ChunkState(feed.memory().steps() + 1, state), outputs);
    }

    @Override
    public Streaming description() {
        return new Streaming(
                Streaming.Way.CARRY,
                0,
                sizeBytes(wiring.firstState()),
                "the inputs " + wiring.state().keySet() + " get the outputs "
                        + wiring.state().values() + " of the chunk before");
    }

    @Override
    public String layout() {
        return "carry " + wiring.state();
    }

    private static long sizeBytes(List<Tensor> state) {
        return state.stream().mapToLong(Tensor::sizeBytes).sum();
    }
}
