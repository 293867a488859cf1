package io.millrace.engine.task.segment;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Point;
import java.util.List;

/**
 * One object with its outline. The other components are those of a
 * {@link io.millrace.engine.task.detect.Detection}.
 *
 * @param polygons one for each separate part, largest first. A hole is joined to its outline by a cut of no width.
 */
public record SegmentedDetection(String label, int classId, double score, Box box, List<List<Point>> polygons) {}
