package io.millrace.engine.internal.chunked;

import io.millrace.engine.Streaming;
import io.millrace.engine.internal.chunked.state.ChunkInput;
import io.millrace.engine.internal.chunked.state.ChunkResult;
import java.util.List;

/** How a model is run on chunks, and what its state holds. */
sealed interface ChunkingStrategy permits DerivedState, ChunkingStrategy.Unbatched {
    /** A strategy that cannot batch streams. */
    sealed interface Unbatched extends ChunkingStrategy permits RecomputedContext, BufferUntilEnd, ExplicitState {
        ChunkResult advance(ChunkInput request, TimeBudget budget);

        @Override
        default List<ChunkResult> advanceAll(List<ChunkInput> requests, TimeBudget budget) {
            return requests.stream().map(request -> advance(request, budget)).toList();
        }
    }

    /** Processes one chunk for each stream, and returns the results in the same order. */
    List<ChunkResult> advanceAll(List<ChunkInput> requests, TimeBudget budget);

    Streaming description();

    /** Identifies the format of the state. Savepoints hold this string, so it must never change. */
    String layout();

    /** The most time steps of one stream in one call. The caller splits a longer chunk. */
    default int maxSteps() {
        return Integer.MAX_VALUE;
    }
}
