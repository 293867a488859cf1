package io.millrace.engine.internal.chunked.derive;

/** A sliding window along time: {@code size} frames, {@code dilation} apart, at every {@code stride}th position. */
record FrameWindow(TimePadding padding, int size, int dilation, int stride) {
    static final FrameWindow EACH_FRAME = new FrameWindow(TimePadding.NONE, 1, 1, 1);

    Timeline.Count windowCount(Timeline.Count source) {
        Timeline.Count padded = padding.count(source);
        return new Timeline.Count(windowsIn(padded.ready()), windowsIn(padded.total()));
    }

    /** Whether each source frame completes exactly one window, as in a causal convolution. */
    boolean isCausal() {
        return stride == 1
                && padding.head().size() == span() - 1
                && padding.framesToBegin() == 1
                && padding.front() == 0
                && padding.back() == 0
                && padding.tail().isEmpty();
    }

    private int span() {
        return (size - 1) * dilation + 1;
    }

    private long windowsIn(long frames) {
        return frames < span() ? 0 : (frames - span()) / stride + 1;
    }
}
