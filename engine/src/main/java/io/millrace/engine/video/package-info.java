/**
 * Runs picture tasks on the frames of video clips. The decoder itself is in {@code millrace-video}, which only programs
 * that read video need on their class path.
 */
@NullMarked
package io.millrace.engine.video;

import org.jspecify.annotations.NullMarked;
