package io.millrace.engine.task.obb;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Point;
import java.util.List;

/**
 * One object in a rotated rectangle. The other components are those of a
 * {@link io.millrace.engine.task.detect.Detection}.
 *
 * @param box the upright box that encloses the corners
 * @param corners four, in order around the rectangle. They may lie outside the picture.
 */
public record OrientedDetection(String label, int classId, double score, Box box, List<Point> corners) {}
