/**
 * Video for the commands: files, pipes and cameras in any format that FFmpeg reads. It is decoded to frames or cut into
 * clips, and pictures are written as an MP4 file or as JPEG.
 */
@NullMarked
package io.millrace.video.internal.source;

import org.jspecify.annotations.NullMarked;
