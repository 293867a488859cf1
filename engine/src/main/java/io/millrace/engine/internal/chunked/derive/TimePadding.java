package io.millrace.engine.internal.chunked.derive;

import java.util.Arrays;
import java.util.List;

/**
 * Any padding or cropping along time, in one form: a head of frames, then a contiguous range of the source, then a
 * tail.
 *
 * @param head the source frames that are prepended, counted from the start, or {@link #ZERO}
 * @param front the number of frames cropped at the start
 * @param back the number of frames cropped at the end
 * @param tail the source frames that are appended, where -1 is the last, or {@link #ZERO}
 */
record TimePadding(List<Integer> head, int front, int back, List<Integer> tail) {
    /** Stands for a frame of zeros. */
    static final int ZERO = Integer.MIN_VALUE;

    static final TimePadding NONE = new TimePadding(List.of(), 0, 0, List.of());

    /** The padding that selects these frames from a source of this length. */
    static TimePadding of(int[] frameIndices, int sourceLength) {
        int start = 0;
        int end = 0;
        for (int from = 0, to = 1; to <= frameIndices.length; to++) {
            if (to == frameIndices.length || frameIndices[to] != frameIndices[to - 1] + 1) {
                if (frameIndices[from] != ZERO && to - from > end - start) {
                    start = from;
                    end = to;
                }
                from = to;
            }
        }
        NotStreamableException.unless(end > start, "it reads no frame");
        return new TimePadding(
                Arrays.stream(frameIndices, 0, start).boxed().toList(),
                frameIndices[start],
                sourceLength - 1 - frameIndices[end - 1],
                Arrays.stream(frameIndices, end, frameIndices.length)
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

    /** How many source frames must have arrived before the first padded frame is known. */
    int framesToBegin() {
        int last = 0;
        for (int frame : head) {
            last = Math.max(last, frame);
        }
        return last + 1;
    }

    /** The source frame at a padded position, or {@link #ZERO}. The tail exists only once the source has ended. */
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
