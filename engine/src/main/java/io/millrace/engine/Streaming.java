package io.millrace.engine;

import java.util.Locale;

/**
 * How a model is run on a stream of chunks. Every strategy gives what the model gives for the whole utterance.
 *
 * @param delaySamples how many samples wait for later input; 0 where all of them wait for the end
 * @param stateBytes the size of one stream's state, or its limit where it grows
 * @param detail what that strategy means for this model, in words
 */
public record Streaming(Way way, long delaySamples, long stateBytes, String detail) {
    /** The streaming strategies, cheapest first. */
    public enum Way {
        /** Each layer caches the past frames that it needs, so a chunk costs only its new frames. */
        STATE,
        /** The model takes its state as inputs, and returns the next as outputs. */
        CARRY,
        /** The graph's receptive field is bounded, and that much context is computed again for each chunk. */
        RECOMPUTE,
        /** The graph needs the whole utterance, which is held until its end. */
        HOLD
    }

    /** Such as {@code state: each layer keeps the frames that it still needs}. */
    @Override
    public String toString() {
        return way.name().toLowerCase(Locale.ROOT) + ": " + detail;
    }
}
