package io.millrace.operators.internal;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.internal.support.TemporaryFolder;
import io.millrace.engine.internal.task.Leases;
import io.millrace.engine.task.TaskContext;
import io.millrace.operators.ModelSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;
import org.apache.flink.metrics.Counter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads one version of a subtask's model through the registry, and counts the loads that were really made. */
final class VersionLoader<S> {
    private static final Logger LOG = LoggerFactory.getLogger(VersionLoader.class);

    private final ModelHandle handle;
    private final Slot slot;
    private final ModelHandle.Opener<S> opener;
    private final EngineOptions options;
    private final Limits limits;
    private final Counter loads;
    private volatile long latestLoadMs;
    private volatile WeakReference<@Nullable Model> latestRead = new WeakReference<>(null);

    VersionLoader(ModelHandle handle, Slot slot, ModelHandle.Opener<S> opener) {
        ModelSettings settings = handle.settings();
        this.handle = handle;
        this.slot = slot;
        this.opener = opener;
        this.options = slot.withAssignedGpu(settings.options(), settings.scope());
        this.limits = slot.fitLimits(settings.limits(), options.batchSize());
        this.loads = slot.metrics().counter("numLoads");
        slot.metrics().gauge("loadTimeMs", () -> latestLoadMs);
    }

    /** The model that the client shipped, as version 0. */
    Version<S> shipped() {
        return open(0, handle.main(slot));
    }

    Version<S> load(VersionFile file) {
        try (TemporaryFolder copies = new TemporaryFolder()) {
            Model model = FlinkFolder.read(
                    file.path(), copies.path(), handle.settings().limits());
            latestRead = new WeakReference<>(model);
            return open(file.number(), model);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Frees the memory and the disk that the copy of the latest version's file takes. It is mapped, and Java unmaps a
     * file only in a collection, which for a model that has reached the old generation may be days away. Called a
     * while after the load, so that one collection serves all of a TaskManager's subtasks.
     */
    void unmap() {
        if (!latestRead.refersTo(null)) {
            latestRead.clear();
            System.gc();
        }
    }

    private Version<S> open(long number, Model model) {
        Leases leases = new Leases(this::lease)
                .withMaxInnerBytes(handle.settings().limits().maxTensorBytes());
        TaskContext context = leases.context(model, location -> handle.other(location, slot), options, limits);
        return new Version<>(number, model.id(), opener.open(context, leases), leases);
    }

    private Leases.Lease lease(Model model, EngineOptions chosen) {
        return EngineRegistry.lease(slot.owner(handle.settings().scope()), model, chosen, () -> {
            long startNanos = System.nanoTime();
            Engine engine = model.load(chosen);
            latestLoadMs = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
            loads.inc();
            LOG.info("Loaded the model {} in {} ms", model.id(), latestLoadMs);
            return engine;
        });
    }
}
