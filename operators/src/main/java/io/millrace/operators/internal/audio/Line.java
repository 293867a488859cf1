package io.millrace.operators.internal.audio;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Failure;
import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.support.Sha256;
import io.millrace.engine.task.audio.AudioState;
import io.millrace.operators.AudioChunk;
import io.millrace.operators.End;
import io.millrace.operators.SoundPiece;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is kept for one key, whose utterances follow one another, and the rules for their order. */
final class Line {
    private static final int MAX_ENDED = 1024;
    private static final float[] SILENCE = {};

    private long clockId;
    private @Nullable Utterance open;

    /** When the latest utterances ended, oldest first, by a hash of their ids. It tells late repeats from new starts. */
    private final Map<Long, Long> endedMs;

    Line(long clockId, @Nullable Utterance open, Map<Long, Long> endedMs) {
        this.clockId = clockId;
        this.open = open;
        this.endedMs = new LinkedHashMap<>(endedMs);
    }

    long clockId() {
        return clockId;
    }

    @Nullable
    Utterance open() {
        return open;
    }

    Map<Long, Long> endedMs() {
        return Collections.unmodifiableMap(endedMs);
    }

    /** Whether an utterance is open and has not failed. */
    boolean isSounding() {
        return open != null && !open.hasFailed();
    }

    /** Times on another clock, from before a restore, become this one's start. */
    void useClock(long id) {
        if (clockId != id) {
            clockId = id;
            open = open == null ? null : open.heardAt(0);
            endedMs.replaceAll((hash, ms) -> 0L);
        }
    }

    boolean isRepeat(AudioChunk chunk) {
        Long seq = chunk.seq();
        if (seq == null) {
            return false;
        }
        if (open != null && Objects.equals(open.id(), chunk.utterance())) {
            return !open.hasFailed() && seq < open.nextSeq();
        }
        return endedMs.containsKey(hash(chunk.utterance()));
    }

    /** Ends an utterance of another id than the chunk's, and returns it if its listeners have yet to be told. */
    Optional<Utterance> makeWayFor(AudioChunk chunk, long nowMs) {
        Utterance earlier = open;
        if (earlier == null || Objects.equals(earlier.id(), chunk.utterance())) {
            return Optional.empty();
        }
        close(nowMs);
        return earlier.hasFailed() ? Optional.empty() : Optional.of(earlier);
    }

    /**
     * The utterance that a chunk continues or begins.
     *
     * @throws RecordException if the chunk must not be decoded
     */
    Utterance admit(AudioChunk chunk, Supplier<Utterance> begin, long nowMs) {
        open = (open == null ? begin.get() : open).heardAt(nowMs);
        Long seq = chunk.seq();
        Failure failure = chunk.failure();
        if (open.hasFailed()) {
            throw new RecordException(FailureKind.BAD_SEQUENCE, "an earlier chunk of this utterance failed");
        } else if (failure != null) {
            throw new RecordException(failure.kind(), failure.message());
        } else if (seq != null && seq != open.nextSeq()) {
            throw new RecordException(FailureKind.BAD_SEQUENCE, "seq " + open.nextSeq() + " was due, not " + seq);
        }
        return open;
    }

    /** Notes that an admitted chunk was decoded, and returns its piece unless there is nothing to tell. */
    Optional<SoundPiece> advance(AudioChunk chunk, float[] samples, AudioState next, long nowMs) {
        SoundPiece piece = requireNonNull(open).piece(samples, chunk.end());
        open = open.after(samples.length, next);
        if (chunk.end() != null) {
            close(nowMs);
        }
        return samples.length > 0 || chunk.end() != null ? Optional.of(piece) : Optional.empty();
    }

    /** Notes that a chunk failed, and returns the utterance's last piece if this is its first failure. */
    Optional<SoundPiece> fail(AudioChunk chunk, long nowMs) {
        Utterance failing = requireNonNull(open);
        open = failing.after(0, null);
        if (chunk.end() != null) {
            close(nowMs);
        }
        return failing.hasFailed() ? Optional.empty() : Optional.of(failing.piece(SILENCE, End.ERROR));
    }

    /** Forgets what was last heard of at or before this time, and says whether that leaves an utterance to be ended. */
    boolean expire(long cutoffMs) {
        endedMs.values().removeIf(ms -> ms <= cutoffMs);
        boolean idle = open != null && open.heardMs() <= cutoffMs;
        if (idle && !isSounding()) {
            open = null;
        }
        return idle && isSounding();
    }

    /** The earliest time that is remembered, or none if the line need not be kept. */
    OptionalLong oldestMs() {
        return Stream.concat(endedMs.values().stream(), Stream.ofNullable(open).map(Utterance::heardMs))
                .mapToLong(Long::longValue)
                .min();
    }

    private void close(long nowMs) {
        long hash = hash(requireNonNull(open).id());
        open = null;
        endedMs.remove(hash);
        endedMs.put(hash, nowMs);
        if (endedMs.size() > MAX_ENDED) {
            endedMs.remove(endedMs.keySet().iterator().next());
        }
    }

    private static long hash(@Nullable String id) {
        return id == null ? 0 : HexFormat.fromHexDigitsToLong(Sha256.of(id), 0, 16);
    }
}
