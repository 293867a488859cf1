package io.millrace.engine.task.each;

/**
 * The second task's answer for one object.
 *
 * @param index the object's place among the first answer's boxes
 */
public record CropAnswer<A>(int index, A answer) {}
