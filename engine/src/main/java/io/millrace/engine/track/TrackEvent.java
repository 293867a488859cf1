package io.millrace.engine.track;

import io.millrace.engine.image.Box;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Something that a tracked object did. A field that does not apply to the type is null.
 *
 * @param timestampMs the time of the frame that first showed it; for a track that ended, that of its last frame
 * @param label the label that the track has had most, weighted by score
 * @param box the object in that frame
 * @param name the line's or zone's
 * @param direction of a crossing
 * @param occupancy the number of tracks in the zone after this event
 * @param durationMs for an exit, the time since the enter; for an end, the time since the track's first frame
 */
public record TrackEvent(
        Type type,
        String camera,
        long timestampMs,
        long trackId,
        String label,
        Box box,
        @Nullable String name,
        @Nullable Direction direction,
        @Nullable Integer occupancy,
        @Nullable Long durationMs) {

    public enum Type {
        /** The track has crossed a line. */
        LINE,
        /** It is in a zone. */
        ENTER,
        /** It has left the zone, or ended there. Every enter gets exactly one. */
        EXIT,
        /** It is lost for good, or its camera has gone silent. Every track gets exactly one. */
        END;

        /** The spelling in JSON. */
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** {@code IN} is downward across a line that is drawn from left to right. */
    public enum Direction {
        IN,
        OUT;

        /** The spelling in JSON. */
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
