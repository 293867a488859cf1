package io.millrace.engine.track;

import io.millrace.engine.image.Box;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Trackable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the objects of one camera, and reports their events. A track is confirmed, and gets its id, with its second
 * strong box, or at once in the camera's first frame. A tracker is for one thread.
 *
 * <pre>{@code
 * Tracker tracker = new Tracker(TrackOptions.builder().line(Line.of("door", 0, 340, 768, 340)).build(), "shop");
 * TrackUpdate update = tracker.update(timestampMs, detector.predict(jpeg));   // for each frame
 * List<TrackEvent> last = tracker.finish();
 * }</pre>
 */
public final class Tracker {
    /** The most tracks of one camera, lost ones included. Further objects get no id. */
    public static final int MAX_TRACKS = 2000;

    /** A box that overlaps a tracked one by more than this is the same object again, perhaps under another label. */
    private static final double DUPLICATE_IOU = 0.6;

    /** How long a track that has no id yet may go unseen: one frame at 5 a second. */
    private static final long TENTATIVE_GAP_MS = 250;

    private final TrackOptions options;
    private final String camera;
    private final CameraState state;

    public Tracker(TrackOptions options, String camera) {
        this(options, camera, new CameraState());
    }

    /** Goes on from a state, which it changes in place. */
    public Tracker(TrackOptions options, String camera, CameraState state) {
        this.options = options;
        this.camera = camera;
        this.state = state;
    }

    /**
     * Takes the camera's next frame. One that is older than the last changes no track, and its objects get no ids. But
     * once such frames have run on for the idle timeout, the camera's clock is taken to have been set back: its tracks
     * end, and tracking starts again. A change of the picture's size ends them too.
     */
    public TrackUpdate update(long timestampMs, Trackable frame) {
        List<Detection> detections = frame.boxes();
        @Nullable Track[] owners = new Track[detections.size()];
        if (isLate(timestampMs)) {
            return new TrackUpdate(objects(detections, owners), new ArrayList<>(), true);
        }
        EventLog events = new EventLog(camera, state.tracks);
        boolean fresh = !state.isActive()
                || timestampMs < state.lastFrameMs
                || timestampMs - state.lastFrameMs > options.maxGap().toMillis()
                || frame.width() != state.width
                || frame.height() != state.height;
        end(track -> fresh || isLost(track, timestampMs), events);

        EventRules rules = new EventRules(options, camera, new Box(0, 0, frame.width(), frame.height()));
        for (Track track : state.tracks) {
            rules.dropRemoved(track, events);
            track.motion().predict((timestampMs - state.lastFrameMs) / 1000.0);
        }
        continueTracks(timestampMs, detections, owners, rules, events);
        for (Track track : startTracks(timestampMs, detections, owners)) {
            if (fresh) {
                track.confirm(++state.lastId);
            }
            rules.follow(track, track.last().box(), events);
        }
        state.lastFrameMs = timestampMs;
        state.lastLateMs = CameraState.NEVER;
        state.width = frame.width();
        state.height = frame.height();
        return new TrackUpdate(objects(detections, owners), events.events(), false);
    }

    /**
     * Ends every track, as at the end of a recording or when the camera has gone silent. The events are those that a
     * frame after a long gap would give. Later frames, of any time, start new tracks with new ids.
     */
    public List<TrackEvent> finish() {
        EventLog events = new EventLog(camera, state.tracks);
        end(track -> true, events);
        state.lastFrameMs = CameraState.NEVER;
        return events.events();
    }

    private void continueTracks(
            long timestampMs, List<Detection> detections, @Nullable Track[] owners, EventRules rules, EventLog events) {
        int[] matches = new Association(state.tracks, detections, options.minScore(), state.lastFrameMs).solve();
        for (int i = 0; i < matches.length; i++) {
            if (matches[i] != Assignment.NONE) {
                Track track = state.tracks.get(i);
                Detection found = detections.get(matches[i]);
                Box before = track.last().box();
                owners[matches[i]] = track;
                track.update(timestampMs, found);
                if (!track.isConfirmed() && isStrong(found) && timestampMs > track.firstMs()) {
                    track.confirm(++state.lastId);
                }
                rules.follow(track, before, events);
            }
        }
    }

    private List<Track> startTracks(long timestampMs, List<Detection> detections, @Nullable Track[] owners) {
        List<Track> started = new ArrayList<>();
        for (int index : unclaimedBestFirst(detections, owners)) {
            Detection found = detections.get(index);
            if (state.tracks.size() < MAX_TRACKS && !isDuplicate(found.box(), owners)) {
                Track track = new Track(timestampMs, found);
                state.tracks.add(track);
                started.add(track);
                owners[index] = track;
            }
        }
        return started;
    }

    private boolean isLate(long timestampMs) {
        if (timestampMs >= state.lastFrameMs) {
            return false;
        }
        // Scattered records that are sent again lie far apart, but cover little.
        state.lateForMs = state.lastLateMs == CameraState.NEVER || timestampMs < state.lastLateMs
                ? 0
                : state.lateForMs
                        + Math.min(
                                timestampMs - state.lastLateMs, options.maxGap().toMillis());
        state.lastLateMs = timestampMs;
        return state.lateForMs < options.idleTimeout().toMillis();
    }

    private boolean isLost(Track track, long timestampMs) {
        long lastMs = track.last().timestampMs();
        return timestampMs - lastMs > options.maxGap().toMillis()
                || (!track.isConfirmed() && state.lastFrameMs - lastMs > TENTATIVE_GAP_MS);
    }

    private void end(Predicate<Track> over, EventLog events) {
        state.tracks.stream()
                .filter(over)
                .sorted(Comparator.comparingLong(track -> track.last().timestampMs()))
                .forEachOrdered(track -> EventRules.end(track, events));
        state.tracks.removeIf(over);
    }

    private List<Integer> unclaimedBestFirst(List<Detection> detections, @Nullable Track[] owners) {
        return IntStream.range(0, owners.length)
                .filter(i -> owners[i] == null
                        && isStrong(detections.get(i))
                        && hasArea(detections.get(i).box()))
                .boxed()
                .sorted(Comparator.comparingDouble(i -> -detections.get(i).score()))
                .toList();
    }

    private List<TrackedObject> objects(List<Detection> detections, @Nullable Track[] owners) {
        List<TrackedObject> objects = new ArrayList<>();
        for (int i = 0; i < owners.length; i++) {
            Track owner = owners[i];
            Long id = owner != null && owner.isConfirmed() ? owner.id() : null;
            if (id != null || isStrong(detections.get(i))) {
                objects.add(new TrackedObject(i, detections.get(i), id));
            }
        }
        return objects;
    }

    private boolean isStrong(Detection found) {
        return found.score() >= options.minScore();
    }

    private static boolean isDuplicate(Box box, @Nullable Track[] owners) {
        for (Track owner : owners) {
            if (owner != null && owner.last().box().iou(box) > DUPLICATE_IOU) {
                return true;
            }
        }
        return false;
    }

    static boolean hasArea(Box box) {
        return box.area() > 0 && Double.isFinite(box.area());
    }
}
