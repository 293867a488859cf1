package io.millrace.engine.internal.chunked.derive;

import java.util.List;

/**
 * One stream's part in one run.
 *
 * @param before the frames on each timeline before the run
 * @param after those after it
 * @param ends whether the utterance ends with it
 */
record FrameRange(List<Timeline.Count> before, List<Timeline.Count> after, boolean ends) {
    /** The first frame that the run makes on a timeline. */
    long from(int timeline) {
        return before.get(timeline).ready();
    }

    /** The first frame that it does not make. */
    long to(int timeline) {
        return ends ? after.get(timeline).total() : after.get(timeline).ready();
    }

    int frames(int timeline) {
        return Math.toIntExact(to(timeline) - from(timeline));
    }
}
