package io.millrace.cli.feed;

import io.millrace.engine.Model;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * How an utterance is cut into records.
 *
 * @param hop the new time steps in each
 * @param overlap the steps before those that it repeats
 */
record ChunkWindows(int hop, int overlap) {
    private static final int SILERO_STATE_WIDTH = 128;
    private static final int SILERO_HOP_16K = 512;

    /**
     * Silero VAD's windows, if the model has its signature: one row of samples, and an LSTM's state. Each window is 32 ms
     * of new samples, or a multiple where the model fixes its length, after the last 4 ms of the window before.
     */
    static Optional<ChunkWindows> ofSilero(Model model, TensorSpec input, Set<String> stateInputs, int sampleRate) {
        List<TensorSpec> state = model.inputs().stream()
                .filter(spec -> stateInputs.contains(spec.name()))
                .toList();
        boolean lstm = state.stream()
                        .allMatch(spec -> spec.rank() > 0 && spec.shape()[spec.rank() - 1] == SILERO_STATE_WIDTH)
                && state.stream().mapToLong(spec -> Math.abs(spec.shape()[0])).sum() == 2;
        if (!lstm || input.rank() != 2 || (sampleRate != 8000 && sampleRate != 16_000)) {
            return Optional.empty();
        }
        int hop = SILERO_HOP_16K * sampleRate / 16_000;
        int overlap = hop / 8;
        int fixedLength = (int) input.shape()[1];
        if (fixedLength < 0) {
            return Optional.of(new ChunkWindows(hop, overlap));
        }
        return fixedLength > hop && fixedLength % hop == overlap
                ? Optional.of(new ChunkWindows(fixedLength - overlap, overlap))
                : Optional.empty();
    }

    /** The record whose new steps start at {@code from}. With an overlap, zeros stand for what lies outside the utterance. */
    Tensor cut(Tensor utterance, int timeAxis, int from) {
        int to = from + Math.min(utterance.length(timeAxis) - from, hop);
        Tensor window = utterance.slice(timeAxis, Math.max(0, from - overlap), to);
        if (overlap == 0 || to == from) {
            return window;
        }
        return Tensor.concat(
                timeAxis,
                List.of(
                        zeros(window, timeAxis, Math.max(0, overlap - from)),
                        window,
                        zeros(window, timeAxis, hop - (to - from))));
    }

    private static Tensor zeros(Tensor like, int timeAxis, int steps) {
        long[] shape = like.shape();
        shape[timeAxis] = steps;
        return Tensor.zeros(like.type(), shape);
    }
}
