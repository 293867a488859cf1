package io.millrace.operators.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.ModelException;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.metrics.Counter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The loaded versions of a subtask's model. For a folder of numbered engine files, a thread polls the folder, loads the
 * newest working file beside the current one, and swaps them between two records.
 *
 * @param <S> what processes records with one version, such as a predictor
 */
public final class ModelVersions<S> implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ModelVersions.class);

    /** An earlier version that is asked for stays loaded until it has been unused for this long. */
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(10);

    private record Earlier<S>(Version<S> version, VersionFile file, long usedNanos) {}

    private final VersionLoader<S> loader;
    private final String location;
    private final Counter brokenCount;
    private final Set<VersionFile> broken = ConcurrentHashMap.newKeySet();
    private final CountDownLatch closing = new CountDownLatch(1);
    private final CompletableFuture<@Nullable Void> watcherEnded = new CompletableFuture<>();

    /** Guards the fields below. It is fair, so that a busy stream does not starve the watcher. */
    private final ReentrantLock lock = new ReentrantLock(true);

    private final Map<Long, Earlier<S>> earlier = new HashMap<>();
    private volatile List<VersionFile> files = List.of();
    private @Nullable VersionFile currentFile;
    private volatile @Nullable Version<S> current;
    private boolean keepsEarlier;

    /** Loads the model, or throws a {@link ModelException}. */
    public ModelVersions(ModelHandle handle, Slot slot, ModelHandle.Opener<S> opener) {
        loader = new VersionLoader<>(handle, slot, opener);
        location = handle.settings().location();
        brokenCount = slot.metrics().counter("numBrokenVersions");
        var folder = handle.versions();
        if (folder == null) {
            current = loader.shipped();
            watcherEnded.complete(null);
        } else {
            refresh(folder);
            if (current == null) {
                throw new ModelException(
                        location + ": this TaskManager finds no engine file there that works; its log has the reasons");
            }
            Thread watcher = new Thread(() -> watch(folder, handle.settings().refresh()), "millrace-versions");
            watcher.setDaemon(true);
            watcher.start();
        }
        slot.metrics().gauge("modelVersion", () -> requireNonNull(current).number());
    }

    /** Keeps the versions as they are until the pin is closed. */
    public Pin pin() {
        lock.lock();
        return new Pin();
    }

    /** Waits for a load that is under way, since native code cannot be interrupted, and frees every version. */
    @Override
    public void close() {
        closing.countDown();
        watcherEnded.join();
        earlier.values().forEach(kept -> kept.version().leases().close());
        requireNonNull(current).leases().close();
    }

    private void watch(Path folder, Duration period) {
        try {
            while (!closing.await(period.toMillis(), TimeUnit.MILLISECONDS)) {
                loader.unmap();
                refresh(folder);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            watcherEnded.complete(null);
        }
    }

    private void refresh(Path folder) {
        try {
            files = VersionFile.in(folder);
        } catch (IOException | RuntimeException e) {
            LOG.warn("Cannot list the model folder {}: {}", location, e.toString());
            return;
        }
        broken.retainAll(files);
        for (VersionFile file : files) {
            if (file.equals(currentFile)) {
                break;
            }
            Optional<Version<S>> loaded = load(file);
            loaded.ifPresent(version -> swap(file, version));
            // A file that is being written over is no reason to go back to an older one.
            if (loaded.isPresent() || (currentFile != null && file.number() == currentFile.number())) {
                break;
            }
        }
        dropEarlier();
    }

    /** A file is tried once, and again when its size or time changes, as that of a half-copied one does. */
    private Optional<Version<S>> load(VersionFile file) {
        try {
            return broken.contains(file) ? Optional.empty() : Optional.of(loader.load(file));
        } catch (RuntimeException | OutOfMemoryError e) {
            // A transient fault of the file system or of memory is not the file's, so it is tried again.
            if (Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                    .noneMatch(cause -> cause instanceof IOException || cause instanceof OutOfMemoryError)) {
                broken.add(file);
            }
            brokenCount.inc();
            LOG.warn("Version {} of the model is not used: {}", file.number(), e.getMessage());
            return Optional.empty();
        }
    }

    private void swap(VersionFile file, Version<S> version) {
        @Nullable Version<S> unused;
        try (Pin ignored = pin()) {
            unused = current;
            if (keepsEarlier && unused != null && currentFile != null && !earlier.containsKey(unused.number())) {
                earlier.put(unused.number(), new Earlier<>(unused, currentFile, System.nanoTime()));
                unused = null;
            }
            current = version;
            currentFile = file;
        }
        LOG.info("Serving version {} of the model, {}", version.number(), version.modelId());
        if (unused != null) {
            unused.leases().close();
        }
    }

    private void dropEarlier() {
        try (Pin ignored = pin()) {
            for (Earlier<S> kept : List.copyOf(earlier.values())) {
                if (!files.contains(kept.file()) || System.nanoTime() - kept.usedNanos() > KEEP_ALIVE.toNanos()) {
                    earlier.remove(kept.version().number());
                    kept.version().leases().close();
                }
            }
        }
    }

    /** Keeps the versions from being swapped or freed during one record or batch. */
    public final class Pin implements AutoCloseable {
        private Pin() {}

        public Version<S> current() {
            return requireNonNull(current);
        }

        /**
         * The version that some work began with, loaded again if necessary.
         *
         * @return empty if its file is gone, or now holds another model
         */
        public Optional<Version<S>> version(long number, String modelId) {
            keepsEarlier = true;
            if (current().modelId().equals(modelId)) {
                return Optional.of(current());
            }
            Optional<Earlier<S>> found = Optional.ofNullable(earlier.get(number))
                    .or(() -> files.stream()
                            .filter(file -> file.number() == number)
                            .findFirst()
                            .flatMap(file -> load(file).map(version -> new Earlier<>(version, file, 0))));
            found.ifPresent(kept -> earlier.put(number, new Earlier<>(kept.version(), kept.file(), System.nanoTime())));
            return found.map(Earlier::version)
                    .filter(version -> version.modelId().equals(modelId));
        }

        @Override
        public void close() {
            lock.unlock();
        }
    }
}
