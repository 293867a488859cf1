package io.millrace.engine.task.detect;

import java.util.List;

/** An answer that has a box for each of its objects, so that they can be tracked. */
public interface Trackable {
    /** The picture's width in pixels, or 0 if that is not known. */
    int width();

    /** The picture's height in pixels, or 0 if that is not known. */
    int height();

    /** One detection for each of the answer's objects, in their order. */
    List<Detection> boxes();
}
