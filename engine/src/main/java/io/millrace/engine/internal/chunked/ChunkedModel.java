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

/** A model that is loaded for streaming. It keeps nothing of any stream, so threads may share it. */
public final class ChunkedModel {
    private final ChunkSignature ports;
    private final ChunkingStrategy way;

    ChunkedModel(ChunkSignature ports, ChunkingStrategy way) {
        this.ports = ports;
        this.way = way;
    }

    public ChunkSignature signature() {
        return ports;
    }

    public Streaming description() {
        return way.description();
    }

    /** Equal for streamers of one model whose memories mean the same. */
    public String layout() {
        return way.layout();
    }

    /**
     * What each feed leads to, in their order. They must be of different streams, and their chunks must fit the ports.
     *
     * @throws RecordException if any of them fails
     */
    public List<ChunkResult> advance(List<ChunkInput> feeds, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        int axis = ports.timeAxis();
        int maxSteps = way.maxSteps();
        if (feeds.stream().allMatch(feed -> feed.chunk().length(axis) <= maxSteps)) {
            return way.advanceAll(feeds, deadline);
        }
        return feeds.stream()
                .map(feed -> inPieces(feed, piece -> maxSteps, deadline))
                .toList();
    }

    /** Streams a whole utterance in chunks, whose lengths follow from their numbers, and joins the outputs. */
    public Map<String, Tensor> stream(Tensor utterance, IntUnaryOperator chunkSteps, Duration timeout) {
        IntUnaryOperator bounded = chunk -> Math.min(chunkSteps.applyAsInt(chunk), way.maxSteps());
        return inPieces(new ChunkInput(ChunkState.EMPTY, utterance, true), bounded, Deadline.after(timeout))
                .outputs();
    }

    private ChunkResult inPieces(ChunkInput feed, IntUnaryOperator pieceSteps, Deadline deadline) {
        int length = feed.chunk().length(ports.timeAxis());
        List<Map<String, Tensor>> outputs = new ArrayList<>();
        ChunkState memory = feed.memory();
        int from = 0;
        do {
            int to = from + Math.min(length - from, pieceSteps.applyAsInt(outputs.size()));
            ChunkInput piece =
                    new ChunkInput(memory, feed.chunk().slice(ports.timeAxis(), from, to), feed.ends() && to == length);
            ChunkResult advance = way.advanceAll(List.of(piece), deadline).get(0);
            memory = advance.memory();
            outputs.add(advance.outputs());
            from = to;
        } while (from < length);
        return new ChunkResult(memory, ports.join(outputs));
    }
}
