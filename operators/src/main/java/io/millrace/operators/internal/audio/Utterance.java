package io.millrace.operators.internal.audio;

import io.millrace.engine.task.audio.AudioDecoder;
import io.millrace.engine.task.audio.AudioState;
import io.millrace.operators.AudioChunk;
import io.millrace.operators.End;
import io.millrace.operators.SoundPiece;
import org.jspecify.annotations.Nullable;

/**
 * An utterance whose sender has not ended it.
 *
 * @param version the number of the engine file that it began on
 * @param state the model's state; null once a chunk has failed, after which the remaining chunks are refused
 * @param timestampMs the Flink timestamp of its latest decoded chunk, or {@code Long.MIN_VALUE}
 */
record Utterance(
        @Nullable String id,
        long version,
        String modelId,
        int sampleRate,
        long nextSeq,
        long nextSample,
        @Nullable AudioState state,
        long timestampMs,
        ChunkHistory history) {
    static Utterance begin(@Nullable String id, long version, AudioDecoder decoder) {
        return new Utterance(
                id,
                version,
                decoder.modelId(),
                decoder.sampleRate(),
                0,
                0,
                decoder.start(),
                Long.MIN_VALUE,
                ChunkHistory.EMPTY);
    }

    boolean hasFailed() {
        return state == null;
    }

    Utterance after(AudioChunk chunk, long chunkTimestampMs, AudioDecoder.Decoded decoded) {
        return new Utterance(
                id,
                version,
                modelId,
                sampleRate,
                nextSeq + 1,
                nextSample + decoded.sound().samples().length,
                decoded.state(),
                chunkTimestampMs,
                history.with(chunk));
    }

    Utterance failed() {
        return new Utterance(id, version, modelId, sampleRate, nextSeq, nextSample, null, timestampMs, history);
    }

    /** The piece that follows the samples so far. */
    SoundPiece piece(float[] samples, @Nullable End end) {
        return new SoundPiece(samples, sampleRate, nextSample, id, end);
    }

    /** The size of its parts that vary. */
    long sizeBytes() {
        return (id == null ? 0 : 2L * id.length()) + (state == null ? 0 : state.sizeBytes()) + history.sizeBytes();
    }
}
