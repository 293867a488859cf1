package io.millrace.engine.internal.chunked.derive;

import java.util.ArrayList;
import java.util.List;

/** How many frames a value has after some input steps. A timeline names those that it follows by their positions. */
sealed interface Timeline {
    /**
     * The frames so far.
     *
     * @param ready those that no later input can change
     * @param total those that there are if the utterance ends here
     */
    record Count(long ready, long total) {}

    Count count(long steps, List<Count> earlier);

    static List<Count> countAll(List<Timeline> timelines, long steps) {
        List<Count> counts = new ArrayList<>(timelines.size());
        for (Timeline timeline : timelines) {
            counts.add(timeline.count(steps, counts));
        }
        return counts;
    }

    /** One frame for each input step. */
    record Input() implements Timeline {
        @Override
        public Count count(long steps, List<Count> earlier) {
            return new Count(steps, steps);
        }
    }

    /** One frame for each place of a window. */
    record Windowed(int source, FrameWindow window) implements Timeline {
        @Override
        public Count count(long steps, List<Count> earlier) {
            return window.places(earlier.get(source));
        }
    }

    /** Several frames for each one of the source. */
    record Spread(int source, int factor) implements Timeline {
        @Override
        public Count count(long steps, List<Count> earlier) {
            Count count = earlier.get(source);
            return new Count(count.ready() * factor, count.total() * factor);
        }
    }

    /** Branches that meet, and so wait for the slowest. */
    record Joined(List<Integer> sources) implements Timeline {
        @Override
        public Count count(long steps, List<Count> earlier) {
            long ready = Long.MAX_VALUE;
            long total = Long.MAX_VALUE;
            for (int source : sources) {
                ready = Math.min(ready, earlier.get(source).ready());
                total = Math.min(total, earlier.get(source).total());
            }
            return new Count(ready, total);
        }
    }
}
