package io.millrace.engine.track;

import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How objects are tracked, and each camera's lines and zones.
 *
 * <pre>{@code
 * TrackOptions options = TrackOptions.builder()
 *         .line(Line.of("entrance", 100, 400, 540, 400))
 *         .zone("shop", Zone.of("till", 380, 280, 560, 280, 560, 410, 380, 410))
 *         .build();
 * }</pre>
 */
public final class TrackOptions implements Serializable {
    /** The score down to which a detector should run for a tracker: weak boxes carry a track through occlusion. */
    public static final double WEAK_SCORE = 0.1;

    public static final double DEFAULT_MIN_SCORE = 0.25;
    public static final Duration DEFAULT_MAX_GAP = Duration.ofSeconds(2);
    public static final Duration DEFAULT_IDLE_TIMEOUT = Duration.ofMinutes(1);

    private static final long serialVersionUID = 1L;

    private final double minScore;
    private final Duration maxGap;
    private final Duration idleTimeout;
    private final Anchor anchor;
    private final ByCamera<Line> lines;
    private final ByCamera<Zone> zones;

    private TrackOptions(Builder builder) {
        minScore = builder.minScore;
        maxGap = builder.maxGap;
        idleTimeout = builder.idleTimeout;
        anchor = builder.anchor;
        lines = builder.lines.copy();
        zones = builder.zones.copy();
    }

    private TrackOptions(TrackOptions other, double minScore) {
        this.minScore = fraction(minScore);
        maxGap = other.maxGap;
        idleTimeout = other.idleTimeout;
        anchor = other.anchor;
        lines = other.lines;
        zones = other.zones;
    }

    public static Builder builder() {
        return new Builder();
    }

    /** A copy with another score to start a track. */
    public TrackOptions withMinScore(double score) {
        return new TrackOptions(this, score);
    }

    public double minScore() {
        return minScore;
    }

    public Duration maxGap() {
        return maxGap;
    }

    public Duration idleTimeout() {
        return idleTimeout;
    }

    public Anchor anchor() {
        return anchor;
    }

    /** The camera's own lines and those of every camera, by name. Its own wins over one of the same name. */
    public List<Line> lines(String camera) {
        return lines.of(camera);
    }

    /** The camera's own zones and those of every camera, by name. Its own wins over one of the same name. */
    public List<Zone> zones(String camera) {
        return zones.of(camera);
    }

    /** The cameras that have lines or zones of their own, in order. */
    public List<String> cameras() {
        return Stream.concat(lines.shapes().keySet().stream(), zones.shapes().keySet().stream())
                .filter(Objects::nonNull)
                .distinct()
                .sorted()
                .toList();
    }

    private static double fraction(double score) {
        if (!(score >= 0 && score <= 1)) {
            throw new IllegalArgumentException("the least score must be from 0 to 1, not " + score);
        }
        return score;
    }

    /** Each method throws an {@link IllegalArgumentException} for a value that makes no sense. */
    public static final class Builder {
        private final ByCamera<Line> lines = new ByCamera<>(new HashMap<>());
        private final ByCamera<Zone> zones = new ByCamera<>(new HashMap<>());
        private double minScore = DEFAULT_MIN_SCORE;
        private Duration maxGap = DEFAULT_MAX_GAP;
        private Duration idleTimeout = DEFAULT_IDLE_TIMEOUT;
        private Anchor anchor = Anchor.BOTTOM_CENTRE;

        private Builder() {}

        /** The score, from 0 to 1, that starts a track. A weaker box only continues one. */
        public Builder minScore(double score) {
            minScore = fraction(score);
            return this;
        }

        /** How long a track is kept after its last box, in the frames' own time. */
        public Builder maxGap(Duration gap) {
            maxGap = positive("the longest gap", gap);
            return this;
        }

        /** How long a camera may go without a frame before it is silent, and its tracks end. */
        public Builder idleTimeout(Duration timeout) {
            idleTimeout = positive("the idle timeout", timeout);
            return this;
        }

        public Builder anchor(Anchor point) {
            anchor = point;
            return this;
        }

        /** Adds a line to every camera. */
        public Builder line(Line line) {
            return line(null, line);
        }

        /** Adds a line to one camera, or with null to every camera. */
        public Builder line(@Nullable String camera, Line line) {
            lines.add(camera, line.name(), line);
            return this;
        }

        /** Adds a zone to every camera. */
        public Builder zone(Zone zone) {
            return zone(null, zone);
        }

        /** Adds a zone to one camera, or with null to every camera. */
        public Builder zone(@Nullable String camera, Zone zone) {
            zones.add(camera, zone.name(), zone);
            return this;
        }

        public TrackOptions build() {
            return new TrackOptions(this);
        }

        private static Duration positive(String what, Duration duration) {
            if (duration.toMillis() < 1) {
                throw new IllegalArgumentException(what + " must be at least 1 ms");
            }
            return duration;
        }
    }

    /** Named shapes by camera. Those of every camera are under null. */
    private record ByCamera<T>(Map<@Nullable String, Map<String, T>> shapes) implements Serializable {
        void add(@Nullable String camera, String name, T shape) {
            if (shapes.computeIfAbsent(camera, key -> new HashMap<>()).putIfAbsent(name, shape) != null) {
                throw new IllegalArgumentException("the name " + name + " is used twice");
            }
        }

        List<T> of(String camera) {
            Map<String, T> all = new TreeMap<>(shapes.getOrDefault(null, Map.of()));
            all.putAll(shapes.getOrDefault(camera, Map.of()));
            return List.copyOf(all.values());
        }

        ByCamera<T> copy() {
            Map<@Nullable String, Map<String, T>> copy = new HashMap<>();
            shapes.forEach((camera, own) -> copy.put(camera, Map.copyOf(own)));
            return new ByCamera<>(copy);
        }
    }
}
