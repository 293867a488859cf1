package io.millrace.tasks.internal.track;

import io.millrace.engine.image.Point;
import io.millrace.engine.track.Anchor;
import io.millrace.engine.track.Line;
import io.millrace.engine.track.TrackOptions;
import io.millrace.engine.track.Zone;
import io.millrace.tasks.internal.VideoKeys;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys of tracking, lines and zones. */
public final class TrackKeys {
    private static final ValueType<List<Point>> POINTS = ValueType.number()
            .list()
            .where("a point", xy -> xy.size() == 2)
            .map(xy -> new Point(xy.get(0), xy.get(1)))
            .list()
            .where("a list of points, such as [[100, 400], [540, 400]]", points -> true);

    private static final Setting<Boolean> ENABLED = Setting.optional(
            "track.enabled",
            ValueType.FLAG,
            "on with any line or zone",
            "Gives each object a `trackId`, and writes [events](cameras.md).");
    static final Setting<Double> MIN_SCORE = Setting.optional(
            "track.min-score",
            ValueType.number(0, 1),
            "the detector's `min-score`",
            "The score that starts a track. The detector runs down to 0.1, and a weaker box only continues a track.");
    private static final Setting<Duration> MAX_GAP = Setting.withDefault(
            "track.max-gap",
            ValueType.POSITIVE_DURATION,
            TrackOptions.DEFAULT_MAX_GAP.toSeconds() + "s",
            "How long a lost track is kept, by the frames' timestamps. It must be longer than the time between frames.");
    private static final Setting<Duration> IDLE_TIMEOUT = Setting.withDefault(
            "track.idle-timeout",
            ValueType.POSITIVE_DURATION,
            TrackOptions.DEFAULT_IDLE_TIMEOUT.toSeconds() + "s",
            "A camera with no frame for this long is silent, and its tracks end. A backlog or an outage does not count.");
    private static final Setting<Anchor> ANCHOR = Setting.withDefault(
            "track.anchor",
            ValueType.oneOf(Anchor.class),
            "bottom-centre",
            "The point of a box that lines and zones take as the object's position.");
    private static final Setting<Map<String, List<Point>>> LINES = Setting.optional(
            "lines",
            POINTS.byName("names, each with two points"),
            "none",
            "Lines for every camera, in pixels, as in `{door: [[0, 340], [768, 340]]}`. Downward across that one is `in`.");
    private static final Setting<Map<String, List<Point>>> ZONES = Setting.optional(
            "zones",
            POINTS.byName("names, each with three points or more"),
            "none",
            "Polygons for every camera, in pixels, as in `{till: [[380, 280], [560, 280], [470, 410]]}`.");
    private static final Setting<Map<String, List<Point>>> CAMERAS = Setting.optional(
            "cameras",
            POINTS.byName("record keys, each with lines or zones"),
            "none",
            "One camera's own `lines` and `zones`, under its key. They add to those at the top, and win by name.");

    public static final List<Setting<?>> ALL =
            List.of(ENABLED, MIN_SCORE, MAX_GAP, IDLE_TIMEOUT, ANCHOR, LINES, ZONES, CAMERAS);

    /** A camera's name and a shape's may both hold dots. */
    private static final Pattern OF_CAMERA = Pattern.compile("(?s)(.+)\\.(lines|zones)\\.(.+)");

    /** Frames are not evenly spaced, so a track must outlast more than one period. */
    private static final double MIN_GAP_FRAMES = 1.5;

    private TrackKeys() {}

    /** The options if tracking is on, or a {@link JobException}. */
    public static Optional<TrackOptions> ifEnabled(Settings settings) {
        if (settings.find(ENABLED).orElse(Stream.of(LINES, ZONES, CAMERAS).anyMatch(settings::isSet))) {
            return Optional.of(options(settings));
        }
        ALL.forEach(setting -> refuseWithoutTracking(settings, setting));
        return Optional.empty();
    }

    /** Where tracking is off, refuses a key of its that is set, unless it was turned off on purpose. */
    public static void refuseWithoutTracking(Settings settings, Setting<?> setting) {
        if (settings.isSet(setting) && !settings.isSet(ENABLED)) {
            throw settings.refusal(setting, "needs tracking: set track.enabled to true, or add a line or a zone");
        }
    }

    /** The options, or a {@link JobException} that names every line and zone that cannot be used. */
    public static TrackOptions options(Settings settings) {
        double leastGapMs = settings.find(VideoKeys.FPS)
                .map(fps -> MIN_GAP_FRAMES * 1000 / fps)
                .orElse(0.0);
        if (settings.isSet(VideoKeys.FPS) && settings.get(MAX_GAP).toMillis() < leastGapMs) {
            throw settings.refusal(
                    MAX_GAP,
                    "must be at least " + (long) Math.ceil(leastGapMs) + "ms at this " + VideoKeys.FPS.key()
                            + ", or no track would last until the next frame");
        }
        TrackOptions.Builder options = TrackOptions.builder();
        settings.give(MIN_SCORE, options::minScore);
        settings.give(MAX_GAP, options::maxGap);
        settings.give(IDLE_TIMEOUT, options::idleTimeout);
        settings.give(ANCHOR, options::anchor);
        List<String> problems = new ArrayList<>();
        for (Setting<Map<String, List<Point>>> setting : List.of(LINES, ZONES, CAMERAS)) {
            settings.properties(setting).forEach((name, points) -> {
                try {
                    Matcher own = OF_CAMERA.matcher(name);
                    if (!setting.equals(CAMERAS)) {
                        add(options, null, setting.key(), name, points);
                    } else if (own.matches()) {
                        add(options, own.group(1), own.group(2), own.group(3), points);
                    } else {
                        throw new IllegalArgumentException(
                                "a camera takes named lines and zones, as in cameras.door.lines.entrance");
                    }
                } catch (IllegalArgumentException e) {
                    problems.add(settings.about(setting.key() + "." + name, "is refused: " + e.getMessage()));
                }
            });
        }
        JobException.throwIfAny(problems);
        return options.build();
    }

    private static void add(
            TrackOptions.Builder options, @Nullable String camera, String kind, String name, List<Point> points) {
        if (kind.equals(ZONES.key())) {
            options.zone(camera, new Zone(name, points));
        } else if (points.size() == 2) {
            options.line(camera, new Line(name, points.get(0), points.get(1)));
        } else {
            throw new IllegalArgumentException("a line needs two points, not " + points.size());
        }
    }
}
