package io.millrace.engine.task.pose;

/**
 * One joint or landmark, in the pixels of the upright picture and within it.
 *
 * @param score how likely it is to be visible, from 0 to 1; always 1 for a model that does not say
 */
public record Keypoint(double x, double y, double score) {}
