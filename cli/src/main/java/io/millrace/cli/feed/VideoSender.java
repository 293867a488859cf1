package io.millrace.cli.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.cli.console.Terminal;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.support.Progress;
import io.millrace.jobs.internal.format.ImageField;
import io.millrace.jobs.internal.format.RecordFormats;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.video.internal.source.ClipCutter;
import io.millrace.video.internal.source.ClipSize;
import io.millrace.video.internal.source.JpegFrames;
import io.millrace.video.internal.source.SourceFrames;
import io.millrace.video.internal.source.VideoSegment;
import io.millrace.video.internal.source.VideoSegments;
import io.millrace.video.internal.source.VideoSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;

/** Sends the videos of one key, one after another, as clips or as single frames. */
final class VideoSender {
    /** A pipe that is faster than real time is held back at this, so that its records are not stamped in the future. */
    private static final long MAX_AHEAD_MS = 5000;

    private static final long MAX_HELD_BYTES = 64 << 20;

    private final Feeder feeder;
    private final TaskSetup task;
    private final VideoSettings settings;
    private final StopSignal stop;
    private final boolean clips;
    private final UnaryOperator<byte[]> wrap;
    private final SourceClock clock = new SourceClock(System::currentTimeMillis);
    private final Set<String> reencodingReasons = new HashSet<>();
    private long sent;
    private long sentOfSource;
    private boolean lostFrames;

    VideoSender(Feeder feeder, TaskSetup task, VideoSettings settings, StopSignal stop) {
        this.feeder = feeder;
        this.task = task;
        this.settings = settings;
        this.stop = stop;
        this.clips = RecordFormats.isVideo(task.settings());
        this.wrap = ImageField.wrapper(task.settings());
    }

    /** How many records have been sent. */
    long sent() {
        return sent;
    }

    /** Whether part of a recording was left out because it is damaged. */
    boolean lostFrames() {
        return lostFrames;
    }

    /**
     * Sends a video until it ends or the feed is stopped.
     *
     * @param startMs the time of its first frame; empty to go by when its frames arrive
     * @param progress told the seconds that have been sent
     * @throws RecordException if it cannot be read on, or a frame is too large
     */
    void send(Source source, VideoSource video, OptionalLong startMs, Progress progress) {
        sentOfSource = 0;
        try (VideoSegments segments = segments(source, video)) {
            if (startMs.isPresent()) {
                clock.startAt(startMs.getAsLong());
            } else {
                sendBacklog(source, segments);
            }
            for (VideoSegment next = segments.next(); next != null; next = segments.next()) {
                if (video.isLive()) {
                    clock.follow(next);
                } else if (settings.realtime() || startMs.isEmpty()) {
                    stop.await(clock.aheadMs(next) - (settings.realtime() ? 0 : MAX_AHEAD_MS));
                }
                // Once stopped, a camera's connection ends by itself, and gives what it has read.
                if (stop.isRequested() && !video.isLive()) {
                    return;
                }
                send(source, next);
                progress.update(next.lastMs() / 1000);
            }
        }
    }

    /**
     * Reads on while the video comes over twice as fast as real time, and takes its latest frame to be the present. That
     * suits a camera that starts with what it has buffered, and makes a short recording in a pipe end now.
     */
    private void sendBacklog(Source source, VideoSegments segments) {
        List<VideoSegment> held = new ArrayList<>();
        long startNanos = System.nanoTime();
        long heldBytes = 0;
        try {
            for (VideoSegment next = segments.next(); next != null; next = segments.next()) {
                held.add(next);
                heldBytes += next.bytes().length;
                long elapsedMs = (System.nanoTime() - startNanos) / 1_000_000;
                boolean caughtUp = elapsedMs > 1000 && next.lastMs() < 2 * elapsedMs;
                if (caughtUp || heldBytes > MAX_HELD_BYTES || stop.isRequested()) {
                    break;
                }
            }
        } finally {
            if (!held.isEmpty()) {
                clock.startBefore(held.get(held.size() - 1));
                held.forEach(segment -> send(source, segment));
            }
        }
    }

    /** A frame's headers are not under {@code millrace.}, so that results keep them. */
    private void send(Source source, VideoSegment segment) {
        feeder.send(
                source.key(),
                clock.stamp(segment),
                wrap.apply(segment.bytes()),
                clips
                        ? Map.of()
                        : Map.of(
                                "video.frame", Long.toString(sentOfSource),
                                "video.position-ms", Long.toString(segment.firstMs())));
        sentOfSource++;
        sent++;
    }

    private VideoSegments segments(Source source, VideoSource video) {
        long maxPixels = task.model().limits().maxPixels();
        LongConsumer damage = positionMs -> {
            if (!video.isLive()) {
                lostFrames = true;
                Terminal.note("millrace: " + source + " is damaged at " + positionMs / 1000.0
                        + " s, so its frames from there to the next key frame were not sent");
            }
        };
        if (!clips) {
            return new JpegFrames(new SourceFrames(video, settings.fps(), maxPixels, damage));
        }
        long maxBytes = Math.min(
                feeder.maxValueBytes(source.key().getBytes(UTF_8)),
                task.model().limits().maxRecordBytes());
        return new ClipCutter(
                video,
                new ClipSize(settings.clip().toMillis(), maxBytes),
                maxPixels,
                reason -> {
                    if (reencodingReasons.add(reason)) {
                        Terminal.note(source + ": re-encoding as H.264, because " + reason + ".");
                    }
                },
                damage);
    }
}
