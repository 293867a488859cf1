package io.millrace.engine.internal.chunked.derive;

import java.util.Arrays;
import java.util.List;

/**
 * Every kind of padding and cropping in time, in one form: some frames before a run of the source, and some after it.
 *
 * @param head source frames counted from the start, or {@link #ZERO}
 * @param front how many frames the run leaves out at the start
 * @param back how many it leaves out at the end
 * @param tail source frames counted from the end, where -1 is the last, or {@link #ZERO}
 */
record TimePadding(List<Integer> head, int front, int back, List<Integer> tail) {
    /** Stands for a frame of zeros. */
    static final int ZERO = Integer.MIN_VALUE;

    static final TimePadding NONE = new TimePadding(List.of(), 0, 0, List.of());

    /** The edges that pick these frames from a source of this length. */
    static TimePadding of(int[] picks, int sourceLength) {
        int start = 0;
        int end = 0;
        for (int from = 0, to = 1; to <= picks.length; to++) {
            if (to == picks.length || picks[to] != picks[to - 1] + 1) {
                if (picks[from] != ZERO && to - from > end - start) {
                    start = from;
                    end = to;
                }
                from = to;
            }
        }
        NotStreamableException.unless(end > start, "it reads no frame");
        return new TimePadding(
                Arrays.stream(picks, 0, start).boxed().toList(),
                picks[start],
                sourceLength - 1 - picks[end - 1],
                Arrays.stream(picks, end, picks.length)
                        .mapToObj(pick -> pick == ZERO ? ZERO : pick - sourceLength)
                        .toList());
    }

    /** A position outside a sequence, mirrored back into it. */
    static long reflect(long position, long length) {
        long period = Math.max(1, 2 * (length - 1));
        long phase = Math.floorMod(position, period);
        return Math.min(phase, period - phase);
    }

    Timeline.Count count(Timeline.Count source) {
        long growth = (long) head.size() - front;
        long known = Math.min(source.ready(), source.total() - back) + growth;
        return new Timeline.Count(
                source.ready() < framesToBegin() ? 0 : Math.max(0, known),
                source.total() == 0 ? 0 : Math.max(0, source.total() - back + growth + tail.size()));
    }

    /** How many source frames must be known before the first position is. */
    int framesToBegin() {
        int last = 0;
        for (int frame : head) {
            last = Math.max(last, frame);
        }
        return last + 1;
    }

    /** The source frame at a position, or {@link #ZERO}. Until the source has ended, the tail is out of reach. */
    long frameAt(long position, long sourceFrames, boolean ended) {
        long frame = position - head.size() + front;
        if (ended && frame >= sourceFrames - back) {
            int fromEnd = tail.get((int) (frame - sourceFrames + back));
            return fromEnd == ZERO ? ZERO : reflect(sourceFrames + fromEnd, sourceFrames);
        } else if (position < head.size()) {
            int fromStart = head.get((int) position);
            return fromStart == ZERO ? ZERO : reflect(fromStart, sourceFrames);
        }
        return frame;
    }

    /** The first source frame that this position or a later one may need, wherever the source ends. */
    long oldestFrom(long position, long sourceFrames) {
        long oldest = position < head.size() ? 0 : Math.min(position - head.size() + front, sourceFrames);
        for (int fromEnd : tail) {
            oldest = fromEnd == ZERO ? oldest : Math.min(oldest, sourceFrames + fromEnd);
        }
        return Math.max(0, oldest);
    }
}
