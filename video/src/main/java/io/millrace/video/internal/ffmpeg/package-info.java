/**
 * FFmpeg's demuxers, codecs and muxers as closeable Java objects. Each owns its native memory and serves one thread.
 * Compressed data lives on the heap as a {@code Packet}, and trouble comes out as an {@code FfmpegException}.
 */
@NullMarked
package io.millrace.video.internal.ffmpeg;

import org.jspecify.annotations.NullMarked;
