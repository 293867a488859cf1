/**
 * Oriented bounding boxes: from a picture to labelled objects, each in a rotated rectangle. It is detection with an
 * angle for each box.
 */
@NullMarked
package io.millrace.engine.task.obb;

import org.jspecify.annotations.NullMarked;
