package io.millrace.engine.internal.chunked.derive;

import java.util.List;

/**
 * The frames that one run of the step graph produces for one stream.
 *
 * @param before the frame count on each timeline before the run
 * @param after the counts after the run
 * @param ends whether the utterance ends with this run
 */
record FrameRange(List<Timeline.Count> before, List<Timeline.Count> after, boolean ends) {
    /** The first frame that the run produces on a timeline. */
    long from(int timeline) {
        return before.get(timeline).ready();
    }

    /** The frame after the last that it produces. */
    long to(int timeline) {
        return ends ? after.get(timeline).total() : after.get(timeline).ready();
    }

    int frames(int timeline) {
        return Math.toIntExact(to(timeline) - from(timeline));
    }
}
