package io.millrace.operators;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The next samples of an utterance. Only its last piece may have none.
 *
 * @param firstSample how many of the utterance's samples came before these
 * @param utterance the id that its chunks had
 * @param end null on all but the last piece
 */
@SuppressWarnings("ArrayRecordComponent")
public record SoundPiece(
        float[] samples, int sampleRate, long firstSample, @Nullable String utterance, @Nullable End end) {
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SoundPiece that
                && Arrays.equals(samples, that.samples)
                && sampleRate == that.sampleRate
                && firstSample == that.firstSample
                && Objects.equals(utterance, that.utterance)
                && end == that.end;
    }

    @Override
    public int hashCode() {
        return Objects.hash(Arrays.hashCode(samples), sampleRate, firstSample, utterance, end);
    }

    @Override
    public String toString() {
        return samples.length + " samples at " + sampleRate + " Hz from " + firstSample
                + (utterance == null ? "" : " of " + utterance) + (end == null ? "" : ", " + end);
    }
}
