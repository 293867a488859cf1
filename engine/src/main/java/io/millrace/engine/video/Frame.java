package io.millrace.engine.video;

import io.millrace.engine.image.Picture;

/**
 * One frame of a video.
 *
 * @param timestampMs the time of the video's first frame, plus this frame's position
 * @param picture upright and with square pixels, as a player shows it
 */
public record Frame(long timestampMs, Picture picture) {}
