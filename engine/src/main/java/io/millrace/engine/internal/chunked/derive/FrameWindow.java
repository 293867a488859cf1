package io.millrace.engine.internal.chunked.derive;

/** What a convolution sees: {@code size} frames, {@code dilation} apart, at every {@code stride}th place. */
record FrameWindow(TimePadding edges, int size, int dilation, int stride) {
    static final FrameWindow EACH_FRAME = new FrameWindow(TimePadding.NONE, 1, 1, 1);

    Timeline.Count places(Timeline.Count source) {
        Timeline.Count padded = edges.count(source);
        return new Timeline.Count(placesIn(padded.ready()), placesIn(padded.total()));
    }

    /** Whether each source frame completes exactly one place, as for a causal convolution. */
    boolean keepsPace() {
        return stride == 1
                && edges.head().size() == span() - 1
                && edges.framesToBegin() == 1
                && edges.front() == 0
                && edges.back() == 0
                && edges.tail().isEmpty();
    }

    private int span() {
        return (size - 1) * dilation + 1;
    }

    private long placesIn(long frames) {
        return frames < span() ? 0 : (frames - span()) / stride + 1;
    }
}
