package io.millrace.engine.track;

import io.millrace.engine.task.detect.Detection;
import org.jspecify.annotations.Nullable;

/**
 * One object of a frame.
 *
 * @param index its place in the answer that was tracked, where its other properties are
 * @param trackId from 1 up, and never reused within a camera; null until its track is confirmed
 */
public record TrackedObject(int index, Detection detection, @Nullable Long trackId) {}
