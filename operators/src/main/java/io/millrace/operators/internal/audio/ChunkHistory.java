package io.millrace.operators.internal.audio;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.millrace.operators.AudioChunk;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * Fingerprints of an utterance's decoded chunks. They tell a true repeat from a different chunk with the same number.
 *
 * @param uncheckedChunks how many chunks came before the first fingerprint, in state of version 1; only their numbers
 *     can be compared
 * @param fingerprints of the first numbered chunk, which tells a repeated utterance from a new one, and of the latest
 */
@SuppressWarnings("ArrayRecordComponent")
record ChunkHistory(long uncheckedChunks, long[] fingerprints) {
    static final ChunkHistory EMPTY = new ChunkHistory(0, new long[0]);
    static final int MAX_FINGERPRINTS = 1024;

    /** Whether this numbered chunk is known to have been decoded. */
    boolean contains(AudioChunk chunk) {
        long wanted = fingerprint(chunk);
        return requireNonNull(chunk.seq()) < uncheckedChunks
                || Arrays.stream(fingerprints).anyMatch(known -> known == wanted);
    }

    ChunkHistory with(AudioChunk chunk) {
        if (chunk.seq() == null) {
            return this;
        }
        long[] next = Arrays.copyOf(fingerprints, Math.min(fingerprints.length + 1, MAX_FINGERPRINTS));
        if (fingerprints.length == MAX_FINGERPRINTS) {
            System.arraycopy(fingerprints, 2, next, 1, MAX_FINGERPRINTS - 2);
        }
        next[next.length - 1] = fingerprint(chunk);
        return new ChunkHistory(uncheckedChunks, next);
    }

    ChunkHistory firstOnly() {
        return fingerprints.length <= 1 ? this : new ChunkHistory(uncheckedChunks, Arrays.copyOf(fingerprints, 1));
    }

    long sizeBytes() {
        return (long) Long.BYTES * fingerprints.length;
    }

    /** The chunk's number, and a checksum of its value and its end. Savepoints hold it, so it must not change. */
    private static long fingerprint(AudioChunk chunk) {
        CRC32C checksum = new CRC32C();
        if (chunk.npy() != null) {
            checksum.update(chunk.npy());
        }
        checksum.update(String.valueOf(chunk.end()).getBytes(US_ASCII));
        return (requireNonNull(chunk.seq()) << Integer.SIZE) | checksum.getValue();
    }
}
