package io.millrace.engine.internal.stream;

import io.millrace.engine.Streaming;
import io.millrace.engine.internal.pass.stream.Advance;
import io.millrace.engine.internal.pass.stream.Feed;
import java.util.List;

/** One way to advance streams. */
sealed interface Way permits Stepping, Way.OneByOne {
    /** A way whose streams cannot share a run. */
    sealed interface OneByOne extends Way permits Recomputing, Holding, Carrying {
        Advance advance(Feed feed, Deadline deadline);

        @Override
        default List<Advance> advanceAll(List<Feed> feeds, Deadline deadline) {
            return feeds.stream().map(feed -> advance(feed, deadline)).toList();
        }
    }

    /** What each feed leads to, in their order. */
    List<Advance> advanceAll(List<Feed> feeds, Deadline deadline);

    Streaming description();

    /** Equal for ways whose memories mean the same. Saved state depends on it, so it must stay as it is. */
    String layout();

    /** The most steps of one stream in one call; a longer chunk is cut. */
    default int maxSteps() {
        return Integer.MAX_VALUE;
    }
}
