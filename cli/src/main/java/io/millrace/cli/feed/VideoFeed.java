package io.millrace.cli.feed;

import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Futures;
import io.millrace.cli.console.Terminal;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.support.Progress;
import io.millrace.engine.video.VideoOptions;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.video.internal.source.VideoLocation;
import io.millrace.video.internal.source.VideoSource;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Sends any number of videos at once, each key on a thread of its own. One that fails says so in a line, and the others
 * go on.
 */
public final class VideoFeed implements AutoCloseable {
    private static final long FIRST_RETRY_MS = 1000;
    private static final long MAX_RETRY_MS = 16_000;

    /** After a stop, how long the last clips may take. A pipe that is silent would never end. */
    private static final long STOP_WAIT_MS = 3000;

    /** Why a connection ended, and whether another may do better. */
    private record Drop(String reason, boolean mayRecover) {}

    private static final ThreadFactory DAEMONS = work -> {
        Thread thread = new Thread(work, "millrace-feed");
        thread.setDaemon(true);
        return thread;
    };

    private final Feeder feeder;
    private final TaskSetup task;
    private final VideoSettings settings;
    private final long nowMs = System.currentTimeMillis();
    private final StopSignal stop = new StopSignal();

    /** Files that are sent as fast as they can be take turns, so that a large folder does not fill the memory. */
    private final ExecutorService inTurn =
            Executors.newFixedThreadPool(Math.max(2, Runtime.getRuntime().availableProcessors()), DAEMONS);

    private final ExecutorService atOnce = Executors.newCachedThreadPool(DAEMONS);
    private final List<CompletableFuture<Void>> running = new ArrayList<>();

    /** The keys that are neither finished nor waiting for a server that has never answered. */
    private final Set<String> working = ConcurrentHashMap.newKeySet();

    private final Set<String> failed = ConcurrentHashMap.newKeySet();
    private boolean showsProgress;

    VideoFeed(Feeder feeder, TaskSetup task, VideoSettings settings) {
        this.feeder = feeder;
        this.task = task;
        this.settings = settings;
    }

    /** Sends video files under the given keys, and returns when they have been sent or have failed. */
    public static void send(Feeder feeder, TaskSetup task, Instant start, Map<String, Path> files) {
        VideoSettings settings = new VideoSettings(VideoOptions.MAX_FPS, VideoSettings.USUAL_CLIP, start, false, true);
        try (VideoFeed feed = new VideoFeed(feeder, task, settings)) {
            feed.start(byKey(files.entrySet().stream()
                    .map(file -> new Source(file.getKey(), VideoLocation.of(file.getValue()), file.getValue()))
                    .toList()));
            feed.await(new CompletableFuture<>());
        }
    }

    /** Sends video files at their own pace, each again and again as a camera would. It ends at the stop, or if one fails. */
    public static CompletableFuture<Void> loop(
            Feeder feeder, TaskSetup task, Map<String, Path> files, CompletableFuture<?> stop) {
        VideoSettings settings = new VideoSettings(VideoOptions.MAX_FPS, VideoSettings.USUAL_CLIP, null, true, true);
        List<CompletableFuture<Void>> cameras = new ArrayList<>();
        files.forEach((key, file) -> cameras.add(CompletableFuture.runAsync(
                () -> {
                    while (!stop.isDone()) {
                        try (VideoFeed feed = new VideoFeed(feeder, task, settings)) {
                            feed.start(List.of(List.of(new Source(key, VideoLocation.of(file), file))), false);
                            if (!feed.await(stop)) {
                                throw new CommandFailure(file + " cannot be played in a loop");
                            }
                        }
                    }
                },
                work -> DAEMONS.newThread(work).start())));
        return CompletableFuture.anyOf(cameras.toArray(CompletableFuture[]::new))
                .thenAccept(ended -> {});
    }

    /** Files may share a key, and are then one recording. Anything else needs its own. */
    static Collection<List<Source>> byKey(List<Source> sources) {
        Map<String, List<Source>> groups = new LinkedHashMap<>();
        sources.forEach(source ->
                groups.computeIfAbsent(source.key(), key -> new ArrayList<>()).add(source));
        groups.forEach((key, group) -> {
            if (group.size() > 1 && !group.stream().allMatch(Source::isFile)) {
                throw new CommandFailure(
                        "two sources have the key " + key + "; give each its own, as in door=rtsp://camera/stream");
            }
        });
        return groups.values();
    }

    void start(Collection<List<Source>> groups) {
        start(groups, groups.size() == 1);
    }

    private void start(Collection<List<Source>> groups, boolean withProgress) {
        showsProgress = withProgress;
        groups.forEach(group -> working.add(group.get(0).key()));
        for (List<Source> group : groups) {
            boolean takesTurns = group.get(0).isFile() && !settings.realtime();
            running.add(CompletableFuture.runAsync(() -> run(group), takesTurns ? inTurn : atOnce));
        }
    }

    /** Waits until all have ended, or are stopped. Returns whether all went well, and throws if Kafka did not. */
    boolean await(CompletableFuture<?> interrupted) {
        CompletableFuture<Void> all = CompletableFuture.allOf(running.toArray(CompletableFuture[]::new));
        CompletableFuture.anyOf(all, interrupted, stop.requested())
                .exceptionally(error -> null)
                .join();
        stop.request();
        Futures.join(all.completeOnTimeout(null, STOP_WAIT_MS, TimeUnit.MILLISECONDS));
        running.stream().filter(CompletableFuture::isDone).forEach(Futures::join);
        return failed.isEmpty();
    }

    @Override
    public void close() {
        stop.request();
        inTurn.shutdown();
        atOnce.shutdown();
    }

    private void run(List<Source> group) {
        Source first = group.get(0);
        VideoSender sender = new VideoSender(feeder, task, settings, stop);
        try {
            if (first.isFile()) {
                sendFiles(group, sender);
            } else {
                sendStream(first, sender);
            }
            if (sender.lostFrames()) {
                failed.add(first.key());
            }
        } catch (RuntimeException | Error e) {
            stop.request();
            throw e;
        } finally {
            finishIfLast(first);
        }
    }

    private void sendFiles(List<Source> files, VideoSender sender) {
        long[] durationsMs = files.stream().mapToLong(this::durationMs).toArray();
        long startMs =
                startMs(OptionalLong.of(Arrays.stream(durationsMs).sum())).orElseThrow();
        for (int i = 0; i < files.size() && !stop.isRequested(); i++) {
            Source file = files.get(i);
            try (VideoSource video = open(file);
                    Progress progress = showsProgress
                            ? Terminal.progress("Seconds of " + file.key(), durationsMs[i] / 1000)
                            : done -> {}) {
                sender.send(file, video, OptionalLong.of(startMs), progress);
            } catch (RecordException e) {
                fail(file, String.valueOf(e.getMessage()));
            }
            startMs += durationsMs[i];
        }
    }

    /**
     * A camera is connected again whenever it drops. One that has never given anything is tried only while other sources
     * work, so that a mistyped address ends the command.
     */
    private void sendStream(Source source, VideoSender sender) {
        long retryMs = FIRST_RETRY_MS;
        while (!stop.isRequested()) {
            long sentBefore = sender.sent();
            Drop drop = connect(source, sender);
            if (drop == null || stop.isRequested()) {
                return;
            } else if (sender.sent() > sentBefore && drop.mayRecover()) {
                Terminal.note(source + ": " + drop.reason() + "; connecting again ...");
                retryMs = FIRST_RETRY_MS;
            } else if (sender.sent() == 0 || !drop.mayRecover()) {
                if (!failed.contains(source.key())) {
                    fail(source, drop.reason());
                }
                if (!drop.mayRecover()) {
                    return;
                }
                finishIfLast(source);
            }
            stop.await(retryMs);
            retryMs = Math.min(2 * retryMs, MAX_RETRY_MS);
        }
    }

    /** Sends what one connection gives. Returns why it dropped, or null at the end of a recording. */
    private @Nullable Drop connect(Source source, VideoSender sender) {
        boolean wasCamera = sender.sent() > 0;
        boolean isCamera = source.location().kind() == VideoLocation.Kind.NETWORK;
        try (VideoSource video = open(source)) {
            isCamera = wasCamera || video.isLive();
            working.add(source.key());
            failed.remove(source.key());
            if (isCamera) {
                Terminal.note(source + ": connected.");
            }
            sender.send(source, video, isCamera ? OptionalLong.empty() : startMs(video.durationMs()), done -> {});
            return isCamera ? new Drop("the stream ended", true) : null;
        } catch (RecordException e) {
            return new Drop(String.valueOf(e.getMessage()), isCamera && (wasCamera || !VideoSource.isDenied(e)));
        } catch (JobException brokerAway) {
            if (!isCamera || sender.sent() == 0) {
                throw brokerAway;
            }
            return new Drop(String.valueOf(brokerAway.getMessage()), true);
        }
    }

    /** The time of a recording's first frame; empty if it is to end now, and its length is not known. */
    private OptionalLong startMs(OptionalLong durationMs) {
        if (settings.start() != null) {
            return OptionalLong.of(settings.start().toEpochMilli());
        } else if (settings.realtime()) {
            return OptionalLong.of(System.currentTimeMillis());
        }
        return durationMs.stream().map(ms -> nowMs - ms).findAny();
    }

    private long durationMs(Source file) {
        try (VideoSource video = open(file)) {
            return video.durationMs().orElse(0);
        } catch (RecordException reportedInItsTurn) {
            return 0;
        }
    }

    private VideoSource open(Source source) {
        return VideoSource.open(source.location(), settings.verifyTls(), stop::isRequested);
    }

    private void fail(Source source, String reason) {
        failed.add(source.key());
        Terminal.note("millrace: " + source + ": " + reason);
    }

    private void finishIfLast(Source source) {
        working.remove(source.key());
        if (working.isEmpty()) {
            stop.request();
        }
    }
}
