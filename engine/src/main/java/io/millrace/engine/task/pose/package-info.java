/**
 * Poses. {@link io.millrace.engine.task.pose.PoseTask} gives the keypoints of each body. {@link
 * io.millrace.engine.task.pose.HeadPoseTask} gives the yaw, pitch and roll of each face, in AFLW2000's convention
 * whatever the family.
 */
@NullMarked
package io.millrace.engine.task.pose;

import org.jspecify.annotations.NullMarked;
