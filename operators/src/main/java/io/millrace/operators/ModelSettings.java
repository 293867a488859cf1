package io.millrace.operators;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.Internal;
import io.millrace.engine.Limits;
import io.millrace.engine.internal.source.ModelLocation;
import java.io.Serializable;
import java.time.Duration;

/** Where a model is, and how operators load it. Each {@code with} method returns a changed copy. */
public final class ModelSettings implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String location;
    private final EngineOptions options;
    private final Limits limits;
    private final Scope scope;
    private final Duration refresh;
    private final Duration batchWait;

    private ModelSettings(
            String location, EngineOptions options, Limits limits, Scope scope, Duration refresh, Duration batchWait) {
        if (location.isBlank() || refresh.toMillis() < 1 || batchWait.isNegative()) {
            throw new IllegalArgumentException(
                    "a model needs a location, a refresh of at least 1 ms, and a batch wait that is not negative");
        }
        this.location = location;
        this.options = options;
        this.limits = limits;
        this.scope = scope;
        this.refresh = refresh;
        this.batchWait = batchWait;
    }

    /**
     * A model with the default settings.
     *
     * @param location a file or folder that the client can read, a Flink file-system URI, an {@code https://} URL or
     *     {@code hf://owner/repo/path}; or a folder of numbered engine files that every TaskManager can read too
     */
    public static ModelSettings of(String location) {
        return new ModelSettings(
                location,
                EngineOptions.DEFAULT,
                Limits.DEFAULT,
                Scope.SLOT,
                Duration.ofSeconds(10),
                Duration.ofMillis(10));
    }

    /** Threads, device, batch size and time limit. */
    public ModelSettings withOptions(EngineOptions options) {
        return new ModelSettings(location, options, limits, scope, refresh, batchWait);
    }

    public ModelSettings withLimits(Limits limits) {
        return new ModelSettings(location, options, limits, scope, refresh, batchWait);
    }

    public ModelSettings withScope(Scope scope) {
        return new ModelSettings(location, options, limits, scope, refresh, batchWait);
    }

    /** How often a folder of numbered engine files is looked at. The default is 10 s. */
    public ModelSettings withRefresh(Duration refresh) {
        return new ModelSettings(location, options, limits, scope, refresh, batchWait);
    }

    /** How long a record may wait for its batch to fill, where the batch size is above 1. The default is 10 ms. */
    public ModelSettings withBatchWait(Duration batchWait) {
        return new ModelSettings(location, options, limits, scope, refresh, batchWait);
    }

    /**
     * The same, with a location that may be shown, but perhaps no longer read.
     *
     * @hidden
     */
    @Internal
    public ModelSettings redacted() {
        return new ModelSettings(ModelLocation.redacted(location), options, limits, scope, refresh, batchWait);
    }

    public String location() {
        return location;
    }

    public EngineOptions options() {
        return options;
    }

    public Limits limits() {
        return limits;
    }

    public Scope scope() {
        return scope;
    }

    public Duration refresh() {
        return refresh;
    }

    public Duration batchWait() {
        return batchWait;
    }
}
