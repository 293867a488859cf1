package io.millrace.engine.internal.chunked.derive;

import java.util.ArrayList;
import java.util.List;

/**
 * How many frames a tensor has after a number of input steps. A timeline refers to earlier ones by their indices in a
 * list.
 */
sealed interface Timeline {
    /**
     * A number of frames.
     *
     * @param ready the frames that are final, because no later input can change them
     * @param total the frames that there would be if the utterance ended now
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

    /** One frame for each position of a sliding window. */
    record Windowed(int source, FrameWindow window) implements Timeline {
        @Override
        public Count count(long steps, List<Count> earlier) {
            return window.windowCount(earlier.get(source));
        }
    }

    /** Upsampling: {@code factor} frames for each frame of the source. */
    record Upsampled(int source, int factor) implements Timeline {
        @Override
        public Count count(long steps, List<Count> earlier) {
            Count count = earlier.get(source);
            return new Count(count.ready() * factor, count.total() * factor);
        }
    }

    /** The inputs of one node, which has only as many frames as its slowest input. */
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
