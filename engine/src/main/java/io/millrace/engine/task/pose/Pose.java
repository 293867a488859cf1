package io.millrace.engine.task.pose;

import io.millrace.engine.image.Box;
import java.util.List;

/**
 * One object with its keypoints. The other components are those of a
 * {@link io.millrace.engine.task.detect.Detection}.
 *
 * @param keypoints all of the model's, in its order, visible or not
 */
public record Pose(String label, int classId, double score, Box box, List<Keypoint> keypoints) {}
