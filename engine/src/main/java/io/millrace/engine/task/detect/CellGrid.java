package io.millrace.engine.task.detect;

import io.millrace.engine.image.Preprocessing;

/** The cells of a feature pyramid whose strides double from 8, as dense detectors have them. */
final class CellGrid {
    static final int FINEST_STRIDE = 8;

    private CellGrid() {}

    static int cells(int pixels, int stride) {
        return (pixels + stride - 1) / stride;
    }

    /** Whether there are as many boxes as the usual three or four strides give for this input. */
    static boolean fits(long count, int anchors, Preprocessing input) {
        int boxes = 0;
        for (int stride = FINEST_STRIDE; stride <= 64; stride *= 2) {
            boxes += anchors * cells(input.width(), stride) * cells(input.height(), stride);
            if (stride >= 32 && boxes == count) {
                return true;
            }
        }
        return false;
    }
}
