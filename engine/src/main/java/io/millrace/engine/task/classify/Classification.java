package io.millrace.engine.task.classify;

/**
 * One class of a picture.
 *
 * @param label the class's name, or its number where no name is known
 * @param classId its place in the model's output, from 0
 * @param score from 0 to 1
 */
public record Classification(String label, int classId, double score) {}
