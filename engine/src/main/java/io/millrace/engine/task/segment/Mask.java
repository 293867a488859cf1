package io.millrace.engine.task.segment;

import java.util.BitSet;

/**
 * Which pixels of a rectangle in the model's input belong to an object.
 *
 * @param pixels row by row
 */
record Mask(int left, int top, int width, int height, BitSet pixels) {
    /** For a position within the rectangle. All around it is background. */
    boolean get(int x, int y) {
        return x >= 0 && x < width && y >= 0 && y < height && pixels.get(y * width + x);
    }
}
