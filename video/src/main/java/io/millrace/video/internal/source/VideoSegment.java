package io.millrace.video.internal.source;

/**
 * A piece of a source that is ready to be a record: a clip, or one frame as a JPEG.
 *
 * @param firstMs the position of its first frame
 * @param lastMs the position of its last frame
 */
public record VideoSegment(byte[] bytes, long firstMs, long lastMs) {}
