package io.millrace.engine.internal.chunked;

import io.millrace.engine.RecordException;
import io.millrace.engine.Streaming;
import io.millrace.engine.internal.chunked.state.ChunkInput;
import io.millrace.engine.internal.chunked.state.ChunkResult;
import io.millrace.engine.internal.chunked.state.ChunkState;
import io.millrace.engine.tensor.Tensor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** A model that is loaded for chunked inference. The caller keeps each stream's state, so threads may share this. */
public final class ChunkedModel {
    private final ChunkSignature signature;
    private final ChunkingStrategy strategy;

    ChunkedModel(ChunkSignature signature, ChunkingStrategy strategy) {
        this.signature = signature;
        this.strategy = strategy;
    }

    public ChunkSignature signature() {
        return signature;
    }

    public Streaming description() {
        return strategy.description();
    }

    /**
     * Identifies the format of the state. State from another load of this model is valid here if the layouts are equal.
     */
    public String layout() {
        return strategy.layout();
    }

    /**
     * Processes one chunk for each of several streams, and returns the results in the same order. The chunks must fit
     * the signature.
     *
     * @throws RecordException if any of them fails
     */
    public List<ChunkResult> advance(List<ChunkInput> requests, Duration timeout) {
        TimeBudget budget = TimeBudget.after(timeout);
        int axis = signature.timeAxis();
        int maxSteps = strategy.maxSteps();
        if (requests.stream().allMatch(request -> request.chunk().length(axis) <= maxSteps)) {
            return strategy.advanceAll(requests, budget);
        }
        return requests.stream()
                .map(request -> inPieces(request, piece -> maxSteps, budget))
                .toList();
    }

    /**
     * Runs a whole utterance in chunks, and joins the outputs. {@code chunkSteps} maps a chunk's index to its length.
     */
    public Map<String, Tensor> stream(Tensor utterance, IntUnaryOperator chunkSteps, Duration timeout) {
        IntUnaryOperator bounded = chunk -> Math.min(chunkSteps.applyAsInt(chunk), strategy.maxSteps());
        return inPieces(new ChunkInput(ChunkState.EMPTY, utterance, true), bounded, TimeBudget.after(timeout))
                .outputs();
    }

    private ChunkResult inPieces(ChunkInput request, IntUnaryOperator pieceSteps, TimeBudget budget) {
        int length = request.chunk().length(signature.timeAxis());
        List<Map<String, Tensor>> outputs = new ArrayList<>();
        ChunkState state = request.state();
        int from = 0;
        do {
            int to = from + Math.min(length - from, pieceSteps.applyAsInt(outputs.size()));
            ChunkInput piece = new ChunkInput(
                    state, request.chunk().slice(signature.timeAxis(), from, to), request.ends() && to == length);
            ChunkResult result = strategy.advanceAll(List.of(piece), budget).get(0);
            state = result.state();
            outputs.add(result.outputs());
            from = to;
        } while (from < length);
        return new ChunkResult(state, signature.join(outputs));
    }
}
