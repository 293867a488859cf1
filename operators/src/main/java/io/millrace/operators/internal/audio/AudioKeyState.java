package io.millrace.operators.internal.audio;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.support.Sha256;
import io.millrace.operators.AudioChunk;
import io.millrace.operators.End;
import io.millrace.operators.SoundPiece;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The state of one key, whose utterances follow one another, and the sequencing rules for its chunks. */
final class AudioKeyState {
    /** How a chunk's number relates to the chunks before it. */
    enum Order {
        /** It belongs to the current utterance, or begins a new one. */
        CURRENT,
        /** It has been decoded before. */
        REPEAT,
        /** Its number was taken, and it is not known to be a repeat. */
        NUMBER_TAKEN,
        /** It continues an utterance that has ended. */
        AFTER_END
    }

    /** An ended utterance, with the time of its end on the idle clock. */
    record Ended(long timeMs, ChunkHistory history) {}

    static final long NO_ID_HASH = 0;

    // RocksDB rewrites a key's whole state for each chunk, so it must stay small.
    private static final int MAX_ENDED = 1024;
    private static final long MAX_ENDED_HISTORY_BYTES = 16 << 10;

    private static final float[] NO_SAMPLES = {};

    private long clockId;
    private @Nullable Utterance current;

    /** By a hash of their ids, oldest first. */
    private final Map<Long, Ended> ended;

    AudioKeyState(long clockId, @Nullable Utterance current, Map<Long, Ended> ended) {
        this.clockId = clockId;
        this.current = current;
        this.ended = new LinkedHashMap<>(ended);
    }

    long clockId() {
        return clockId;
    }

    @Nullable
    Utterance current() {
        return current;
    }

    Map<Long, Ended> ended() {
        return Collections.unmodifiableMap(ended);
    }

    /** The current utterance, unless it has failed. */
    Optional<Utterance> open() {
        return Optional.ofNullable(current).filter(utterance -> !utterance.hasFailed());
    }

    /** How many ended utterances are remembered. A failed one counts as ended. */
    int endedCount() {
        return ended.size() + (current != null && current.hasFailed() ? 1 : 0);
    }

    long endedBytes() {
        return endedHistoryBytes() + (current != null && current.hasFailed() ? current.sizeBytes() : 0);
    }

    /** Forgets the utterances that ended at or before a time. Times from before a restore count as 0. */
    void forgetEndedBy(long currentClockId, long cutoffMs) {
        if (clockId != currentClockId) {
            clockId = currentClockId;
            ended.replaceAll((hash, utterance) -> new Ended(0, utterance.history()));
        }
        ended.values().removeIf(utterance -> utterance.timeMs() <= cutoffMs);
    }

    void forgetOldestEnded() {
        if (!ended.isEmpty()) {
            ended.remove(ended.keySet().iterator().next());
        } else if (open().isEmpty()) {
            current = null;
        }
    }

    Order orderOf(AudioChunk chunk) {
        Long seq = chunk.seq();
        Utterance own = current != null && Objects.equals(current.id(), chunk.utterance()) ? current : null;
        if (seq == null || (own != null && !own.hasFailed() && seq == own.nextSeq())) {
            return Order.CURRENT;
        }
        if (own == null && seq == 0 && chunk.utterance() == null) {
            // Two utterances may well begin alike, as with silence, and only an id could show that they are one.
            return Order.CURRENT;
        }
        Ended earlier = ended.get(hash(chunk.utterance()));
        // The ends of two utterances are often alike, and to drop that of a failed one would leave the key taken.
        boolean mayEndOwn = own != null && own.hasFailed() && chunk.end() != null && seq >= own.nextSeq();
        if ((own != null && own.history().contains(chunk))
                || (earlier != null && !mayEndOwn && earlier.history().contains(chunk))) {
            return Order.REPEAT;
        } else if (own != null) {
            return seq < own.nextSeq() ? Order.NUMBER_TAKEN : Order.CURRENT;
        }
        return earlier != null && seq > 0 ? Order.AFTER_END : Order.CURRENT;
    }

    /** Ends the current utterance if the chunk has another id, and returns it unless it had failed. */
    Optional<Utterance> cancelUnlessContinuedBy(AudioChunk chunk, long nowMs) {
        if (current == null || Objects.equals(current.id(), chunk.utterance())) {
            return Optional.empty();
        }
        Optional<Utterance> cancelled = open();
        end(nowMs);
        return cancelled;
    }

    /**
     * Returns the utterance that a chunk continues or begins.
     *
     * @throws RecordException if the chunk must not be decoded
     */
    Utterance admit(AudioChunk chunk, Supplier<Utterance> begin) {
        current = current == null ? begin.get() : current;
        Long seq = chunk.seq();
        if (current.hasFailed()) {
            throw new RecordException(FailureKind.BAD_SEQUENCE, "an earlier chunk of this utterance failed");
        } else if (chunk.failure() != null) {
            throw new RecordException(chunk.failure().kind(), chunk.failure().message());
        } else if (seq != null && seq != current.nextSeq()) {
            throw new RecordException(FailureKind.BAD_SEQUENCE, "seq " + current.nextSeq() + " was due, not " + seq);
        }
        return current;
    }

    /** Records that an admitted chunk was decoded. Returns its piece, unless that has neither samples nor an end. */
    Optional<SoundPiece> advance(AudioChunk chunk, float[] samples, Utterance next, long nowMs) {
        SoundPiece piece = requireNonNull(current).piece(samples, chunk.end());
        current = next;
        if (chunk.end() != null) {
            end(nowMs);
        }
        return samples.length > 0 || chunk.end() != null ? Optional.of(piece) : Optional.empty();
    }

    /** Records that a chunk failed. Returns the utterance's last piece, if this is its first failure. */
    Optional<SoundPiece> fail(AudioChunk chunk, long nowMs) {
        Optional<SoundPiece> last = open().map(utterance -> utterance.piece(NO_SAMPLES, End.ERROR));
        current = requireNonNull(current).failed();
        if (chunk.end() != null) {
            end(nowMs);
        }
        return last;
    }

    private void end(long nowMs) {
        long hash = hash(requireNonNull(current).id());
        ended.remove(hash);
        ended.put(hash, new Ended(nowMs, current.history()));
        current = null;
        if (ended.size() > MAX_ENDED) {
            forgetOldestEnded();
        }
        long excessBytes = endedHistoryBytes() - MAX_ENDED_HISTORY_BYTES;
        for (Map.Entry<Long, Ended> oldest : ended.entrySet()) {
            if (excessBytes <= 0) {
                break;
            }
            ChunkHistory history = oldest.getValue().history();
            oldest.setValue(new Ended(oldest.getValue().timeMs(), history.firstOnly()));
            excessBytes -= history.sizeBytes() - history.firstOnly().sizeBytes();
        }
    }

    private long endedHistoryBytes() {
        return ended.values().stream()
                .mapToLong(utterance -> utterance.history().sizeBytes())
                .sum();
    }

    private static long hash(@Nullable String id) {
        return id == null ? NO_ID_HASH : HexFormat.fromHexDigitsToLong(Sha256.of(id), 0, 16);
    }
}
