package io.millrace.engine.internal.stream;

import io.millrace.engine.RecordException;
import io.millrace.engine.Streaming;
import io.millrace.engine.internal.pass.stream.Advance;
import io.millrace.engine.internal.pass.stream.Feed;
import io.millrace.engine.internal.pass.stream.Memory;
import io.millrace.engine.tensor.Tensor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** A model that is loaded for streaming. It keeps nothing of any stream, so threads may share it. */
public final class Streamer {
    private final Ports ports;
    private final Way way;

    Streamer(Ports ports, Way way) {
        this.ports = ports;
        this.way = way;
    }

    public Ports ports() {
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
    public List<Advance> advance(List<Feed> feeds, Duration timeout) {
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
        return inPieces(new Feed(Memory.NONE, utterance, true), bounded, Deadline.after(timeout))
                .outputs();
    }

    private Advance inPieces(Feed feed, IntUnaryOperator pieceSteps, Deadline deadline) {
        int length = feed.chunk().length(ports.timeAxis());
        List<Map<String, Tensor>> outputs = new ArrayList<>();
        Memory memory = feed.memory();
        int from = 0;
        do {
            int to = from + Math.min(length - from, pieceSteps.applyAsInt(outputs.size()));
            Feed piece = new Feed(memory, feed.chunk().slice(ports.timeAxis(), from, to), feed.ends() && to == length);
            Advance advance = way.advanceAll(List.of(piece), deadline).get(0);
            memory = advance.memory();
            outputs.add(advance.outputs());
            from = to;
        } while (from < length);
        return new Advance(memory, ports.join(outputs));
    }
}
