/**
 * Decodes the clips in records. These come from anyone who can write to a topic, so only a few containers and codecs
 * are let through, every limit is checked before the first frame is decoded, and any damage refuses the whole clip.
 */
@NullMarked
package io.millrace.video.internal.clip;

import org.jspecify.annotations.NullMarked;
