/**
 * Follows objects from frame to frame, and reports what they do at lines and zones. {@link
 * io.millrace.engine.track.Tracker} is the entry: detections in, ids and events out. It knows no model and no pixels,
 * and the same frames always give the same result.
 */
@NullMarked
package io.millrace.engine.track;

import org.jspecify.annotations.NullMarked;
