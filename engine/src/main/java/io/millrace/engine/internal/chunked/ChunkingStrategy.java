package io.millrace.engine.internal.chunked;

import io.millrace.engine.Streaming;
import io.millrace.engine.internal.chunked.state.ChunkInput;
import io.millrace.engine.internal.chunked.state.ChunkResult;
import java.util.List;

/** One way to advance streams. */
sealed interface ChunkingStrategy permits DerivedState, ChunkingStrategy.OneByOne {
    /** A way whose streams cannot share a run. */
    sealed interface OneByOne extends ChunkingStrategy permits RecomputedContext, BufferUntilEnd, ExplicitState {
        ChunkResult advance(ChunkInput feed, Deadline deadline);

        @Override
        default List<ChunkResult> advanceAll(List<ChunkInput> feeds, Deadline deadline) {
            return feeds.stream().map(feed -> advance(feed, deadline)).toList();
        }
    }

    /** What each feed leads to, in their order. */
    List<ChunkResult> advanceAll(List<ChunkInput> feeds, Deadline deadline);

    Streaming description();

    /** Equal for ways whose memories mean the same. Saved state depends on it, so it must stay as it is. */
    String layout();

    /** The most steps of one stream in one call; a longer chunk is cut. */
    default int maxSteps() {
        return Integer.MAX_VALUE;
    }
}
