package io.millrace.operators;

import io.millrace.engine.Failure;
import io.millrace.engine.FailureKind;
import org.jspecify.annotations.Nullable;

/**
 * The next time steps of a stream's utterance. Each {@code with} method returns a changed copy.
 *
 * <pre>{@code
 * AudioChunk.of(npy).withUtterance("reply-7").withSeq(12).withEnd(End.COMPLETE)
 * }</pre>
 */
public final class AudioChunk {
    private final byte @Nullable [] npy;
    private final @Nullable String utterance;
    private final @Nullable Long seq;
    private final @Nullable End end;
    private final @Nullable Failure failure;

    private AudioChunk(
            byte @Nullable [] npy,
            @Nullable String utterance,
            @Nullable Long seq,
            @Nullable End end,
            @Nullable Failure failure) {
        this.npy = npy;
        this.utterance = utterance;
        this.seq = seq;
        this.end = end;
        this.failure = failure;
    }

    /** An {@code .npy} array as the model takes it, with or without the batch axis. Only a last chunk may have none. */
    public static AudioChunk of(byte @Nullable [] npy) {
        return new AudioChunk(npy, null, null, null, null);
    }

    /** The utterance's id, or null for none. A new id ends an open utterance as {@link End#CANCEL}. */
    public AudioChunk withUtterance(@Nullable String utterance) {
        return new AudioChunk(npy, utterance, seq, end, failure);
    }

    /** The chunk's number in its utterance, from 0. A repeat of a decoded chunk is dropped; any other chunk out of order fails. */
    public AudioChunk withSeq(long seq) {
        return seq < 0
                ? withFailure(new Failure(FailureKind.BAD_SEQUENCE, "seq counts from 0, so it cannot be " + seq))
                : new AudioChunk(npy, utterance, seq, end, failure);
    }

    /** Makes this the utterance's last chunk, or with null an ordinary one. */
    public AudioChunk withEnd(@Nullable End end) {
        return new AudioChunk(npy, utterance, seq, end, failure);
    }

    /** Marks the chunk as unusable, which ends its utterance as {@link End#ERROR}. */
    public AudioChunk withFailure(Failure failure) {
        return new AudioChunk(npy, utterance, seq, end, failure);
    }

    public byte @Nullable [] npy() {
        return npy;
    }

    public @Nullable String utterance() {
        return utterance;
    }

    public @Nullable Long seq() {
        return seq;
    }

    public @Nullable End end() {
        return end;
    }

    public @Nullable Failure failure() {
        return failure;
    }
}
