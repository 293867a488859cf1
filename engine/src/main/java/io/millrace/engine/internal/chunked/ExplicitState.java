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
 * The strategy for a model with explicit state inputs and outputs: each chunk's state outputs are the next one's
 * inputs.
 */
record ExplicitState(TensorRoles roles, Engine engine, long limitBytes) implements ChunkingStrategy.Unbatched {
    @Override
    public ChunkResult advance(ChunkInput request, TimeBudget budget) {
        if (request.chunk().count() == 0) {
            return new ChunkResult(request.state(), Map.of());
        }
        Map<String, Tensor> inputs =
                roles.inputs(request.chunk(), request.state().buffers());
        engine.checkInnerTensors(inputs, limitBytes);
        Map<String, Tensor> outputs = new LinkedHashMap<>(budget.run(engine, inputs));
        List<Tensor> next = roles.state().values().stream()
                .map(name -> requireNonNull(outputs.get(name)))
                .toList();
        long sizeBytes = sizeBytes(next);
        if (sizeBytes > limitBytes && !request.ends()) {
            throw new RecordException(
                    FailureKind.TOO_LARGE,
                    "the model's state has grown to " + sizeBytes + " bytes, and the limit is " + limitBytes
                            + "; send shorter utterances");
        }
        outputs.keySet().removeAll(roles.state().values());
        return new ChunkResult(new ChunkState(request.state().steps() + 1, next), outputs);
    }

    @Override
    public Streaming description() {
        return new Streaming(
                Streaming.Way.CARRY,
                0,
                sizeBytes(roles.firstState()),
                "the inputs " + roles.state().keySet() + " get the outputs "
                        + roles.state().values() + " of the chunk before");
    }

    @Override
    public String layout() {
        return "carry " + roles.state();
    }

    private static long sizeBytes(List<Tensor> state) {
        return state.stream().mapToLong(Tensor::sizeBytes).sum();
    }
}
